#include "readers/folded/survey.hpp"

#include <tsl/robin_set.h>

#include <numeric>
#include <set>
#include <string>
#include <utility>

#include "readers/folded/line.hpp"
#include "readers/shared/clock_time.hpp"

namespace stackpipe::folded {
namespace {

std::vector<std::string_view> first_records(const Head& head, std::size_t enough) {
  std::vector<std::string_view> records;
  records.reserve(std::min(enough, head.lines().size()));
  std::vector<std::string_view> commented;
  for (std::size_t i = 0; i < head.lines().size() && records.size() < enough; ++i) {
    const std::string_view line = trim_left(head.lines()[i]);
    if (!line.empty()) (line.front() != '#' || is_nested(line) ? records : commented).push_back(line);
  }
  std::erase_if(commented, is_remark);
  if (records.empty()) records = commented;
  if (records.empty() && !head.is_whole_input()) records.push_back(head.text());
  return records;
}

/// Counts are probably periods if their median is 50,000 or more, or if they share a large divisor.
bool look_like_periods(std::vector<std::uint64_t> counts) {
  if (counts.size() < 3) return false;
  std::nth_element(counts.begin(), counts.begin() + std::ssize(counts) / 2, counts.end());
  const std::uint64_t divisor =
      std::accumulate(counts.begin(), counts.end(), std::uint64_t{0},
                      [](std::uint64_t a, std::uint64_t b) { return a == 1 ? a : std::gcd(a, b); });
  return counts[counts.size() / 2] >= 50'000 || divisor >= 10'000;
}

bool ends_in_number(std::string_view text) {
  // Only what could be a number is scanned, as a stack may have no blank at all.
  std::size_t start = text.size();
  while (start > 0 && (is_digit(text[start - 1]) || contains(".eE+-", text.substr(start - 1, 1)))) --start;
  return start > 1 && is_blank(text[start - 1]) && parse_decimal(text.substr(start));
}

bool none_repeats(const std::vector<std::uint64_t>& hashes) {
  return tsl::robin_set<std::uint64_t>(hashes.begin(), hashes.end()).size() == hashes.size();
}

bool no_stack_repeats(const std::vector<std::string_view>& records) {
  std::vector<std::uint64_t> stacks;
  for (const std::string_view line : records) {
    const Fields fields = split_last_field(line);
    stacks.push_back(hash_text(looks_like_count(fields.last) ? fields.stack : line));
  }
  return none_repeats(stacks);
}

/// Whether the blanks before a count would make two functions of one. They are otherwise kept, because
/// stackcollapse-perf.pl leaves names such as `function<void `, which then turn up as callers too.
bool splits_a_function(const std::set<std::string_view>& padded_leaves,
                       const std::vector<std::string_view>& records) {
  if (padded_leaves.empty()) return false;
  bool has_namesake = false;
  for (const std::string_view line : records) {
    if (contains(line, " ;")) return false;
    for (std::string_view stack = split_last_field(line).stack; !stack.empty() && !has_namesake;)
      has_namesake = padded_leaves.contains(take_until(stack, ';'));
  }
  return has_namesake;
}

bool is_total(std::string_view text) { return to_lower(text) == "total" || to_lower(text) == "total:"; }

/// Finds a line that reads as a title, unless frames of nested stacks read as titles too. A lone `total` may
/// be a function, so it is a title only if its count is the sum of the others.
std::string_view find_title(const std::vector<std::string_view>& records, Int128 sum) {
  std::string_view found;
  for (const std::string_view line : records) {
    if (contains(line, ";")) continue;
    const Fields fields = split_last_field(line);
    const auto count = parse_decimal(fields.last);
    const bool is_title =
        looks_like_count(fields.last) && reads_as_title(fields.stack) &&
        (!is_total(trim(fields.stack)) || (count && 2 * count->billionths == sum && records.size() > 2));
    if (is_title && found.empty()) found = line;
  }
  const auto has_phrase = [](std::string_view line) {
    std::string_view stack = split_last_field(line).stack;
    for (const bool has_callers = contains(stack, ";"); has_callers && !stack.empty();) {
      const std::string_view name = take_until(stack, ';');
      if (reads_as_title(name) && !is_total(name)) return true;
    }
    return false;
  };
  return found.empty() || std::ranges::any_of(records, has_phrase) ? std::string_view() : found;
}

/// `twice` holds the lines that end in two numbers. In a comparison every line does, and no stack repeats.
CountColumns count_columns(const std::vector<std::string_view>& twice, std::size_t counted,
                           std::size_t records) {
  // A single line is too little evidence for two columns.
  if (twice.size() < 2 || (twice.size() < counted && records - twice.size() > 1 + records / 10))
    return CountColumns::one;
  if (twice.size() < counted) return CountColumns::in_doubt;
  std::vector<std::uint64_t> stacks;
  std::set<std::string_view> numbers;
  bool are_serial_numbers = true;
  bool callers_are_numbered = true;
  for (const std::string_view line : twice) {
    const Fields last = split_last_field(line);
    // Only a comparison has a use for a count of 0.
    if (last.last == "0") return CountColumns::two;
    const Fields first = split_last_field(trim_right(last.stack));
    stacks.push_back(hash_text(first.stack));
    are_serial_numbers = are_serial_numbers && numbers.insert(first.last).second &&
                         parse_integer<std::size_t>(first.last).value_or(npos) <= twice.size();
    const std::size_t leaf = first.stack.rfind(';');
    callers_are_numbered =
        callers_are_numbered && (leaf == npos || ends_in_number(first.stack.substr(0, leaf)));
  }
  callers_are_numbered = callers_are_numbered && std::ranges::any_of(twice, is_nested);
  return none_repeats(stacks) && !are_serial_numbers && !callers_are_numbered ? CountColumns::two
                                                                              : CountColumns::in_doubt;
}

}  // namespace

bool reads_as_title(std::string_view text) {
  text = trim(text);
  if (contains(text, ";") || text.find_first_of("([<") != npos || contains(text, "::")) return false;
  if (is_total(text) || contains(text, ", ") || contains(text, ": ") || text.ends_with(':')) return true;
  // Look for a time of day, as `date` prints it.
  for (std::string_view rest = text; contains(text, " ") && !rest.empty();) {
    if (read_clock_time(take_word(rest))) return true;
  }
  static const std::set<std::string, std::less<>> labels{
      "Build",   "Date",   "Duration", "Elapsed", "Exit code", "Exit status", "PID",
      "Profile", "Report", "Run",      "Samples", "Time",      "Version"};
  if (labels.contains(text)) return true;
  // Thread names such as `Signal Dispatcher` are phrases too, but do not contain these words.
  static const std::set<std::string, std::less<>> words{
      "of",      "for",     "from",   "in",      "on",        "at",      "by",       "the",     "stacks",
      "profile", "samples", "report", "version", "total",     "january", "february", "march",   "april",
      "may",     "june",    "july",   "august",  "september", "october", "november", "december"};
  for (const bool is_phrase = contains(text, " "); is_phrase && !text.empty();) {
    if (words.contains(to_lower(take_word(text)))) return true;
  }
  return false;
}

Likeness sniff(const Head& head) { return likeness_of(first_records(head, 500)); }

Survey survey(const Head& head) {
  const std::vector<std::string_view> records = first_records(head, npos);
  Survey found{.is_sorted = true};
  std::size_t counted = 0;
  std::size_t padded = 0;
  Int128 sum = 0;
  std::string_view last_stack;
  std::set<std::string_view> padded_leaves;
  std::vector<std::string_view> counted_twice;
  std::vector<std::uint64_t> counts;
  for (const std::string_view line : records) {
    const Fields fields = split_last_field(line);
    const auto count = parse_integer<std::uint64_t>(fields.last);
    const bool is_counted = count || looks_like_count(fields.last);
    found.is_sorted = found.is_sorted && is_counted && std::exchange(last_stack, fields.stack) < fields.stack;
    if (!is_counted) continue;
    ++counted;
    if (const std::string_view stack = trim_right(fields.stack); stack.size() < fields.stack.size()) {
      ++padded;
      padded_leaves.insert(stack.substr(stack.rfind(';') + 1));
    }
    if (ends_in_number(trim_right(fields.stack))) counted_twice.push_back(line);
    if (count) {
      counts.push_back(*count);
      sum += Int128{*count} * billion;
    } else if (const Readings readings = read_number(fields.last);
               readings.with_comma && !readings.with_point) {
      found.decimal_mark = DecimalMark::comma;
    }
  }
  constexpr std::size_t long_file = 20;
  found.has_counts = counted > 0;
  found.mostly_lacks_counts = 2 * counted < records.size();
  found.is_padded = 2 * padded > counted || splits_a_function(padded_leaves, records);
  found.columns = count_columns(counted_twice, counted, records.size());
  found.counts_like_periods = look_like_periods(std::move(counts));
  found.looks_merged = records.size() >= long_file && (found.is_sorted || no_stack_repeats(records));

  if (std::ranges::any_of(records, is_nested)) found.likely_title = find_title(records, sum);
  return found;
}

}  // namespace stackpipe::folded
