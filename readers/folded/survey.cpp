#include "readers/folded/survey.hpp"

#include <numeric>

#include "readers/folded/detection.hpp"
#include "readers/folded/line.hpp"

namespace stackpipe::folded {
namespace {

std::vector<std::string_view> first_records(const Head& head, std::size_t enough) {
  std::vector<std::string_view> records;
  std::vector<std::string_view> commented;
  for (std::size_t i = 0; i < head.lines().size() && records.size() < enough; ++i) {
    const std::string_view line = trim_left(head.lines()[i]);
    if (!line.empty()) (line.front() != '#' || is_nested(line) ? records : commented).push_back(line);
  }
  std::erase_if(commented, is_setting);
  if (records.empty()) records = commented;
  if (records.empty() && !head.is_whole_input()) records.push_back(head.text());
  return records;
}

/// Few programs have a typical stack seen 50,000 times, or all of their counts multiples of one large number.
bool look_like_periods(std::vector<std::uint64_t> counts) {
  if (counts.size() < 3) return false;
  std::sort(counts.begin(), counts.end());
  const std::uint64_t divisor =
      std::accumulate(counts.begin(), counts.end(), std::uint64_t{0},
                      [](std::uint64_t a, std::uint64_t b) { return std::gcd(a, b); });
  return counts[counts.size() / 2] >= 50'000 || divisor >= 10'000;
}

bool ends_in_number(std::string_view text) {
  // A stack without blanks would else be searched to its start.
  if (text.empty() || is_letter(text.back())) return false;
  const Fields fields = split_last_field(text);
  return !fields.stack.empty() && parse_decimal(fields.last);
}

bool none_repeats(std::vector<std::uint64_t> hashes) {
  std::sort(hashes.begin(), hashes.end());
  return std::adjacent_find(hashes.begin(), hashes.end()) == hashes.end();
}

/// A phrase that ends in a number, above stacks of which none has them as its root.
bool starts_with_title(const std::vector<std::string_view>& records) {
  const Fields first = split_last_field(records.front());
  const auto is_its_root = [&](std::string_view line) { return line.starts_with(first.stack); };
  return looks_like_count(first.last) &&
         (contains(records.front(), ", ") || contains(records.front(), ": ")) &&
         first.stack.find_first_of(";([<") == npos &&
         std::none_of(records.begin() + 1, records.end(), is_its_root);
}

}  // namespace

Survey survey(const Head& head, std::size_t most_records) {
  const std::vector<std::string_view> records = first_records(head, most_records);
  std::size_t counted = 0;
  std::size_t counted_twice = 0;
  std::size_t padded = 0;

  std::vector<std::uint64_t> counts;
  std::vector<std::uint64_t> stacks;
  for (const std::string_view line : records) {
    const Fields fields = split_last_field(line);
    const bool is_counted = looks_like_count(fields.last);
    stacks.push_back(hash_text(is_counted ? fields.stack : line));
    if (!is_counted) continue;
    ++counted;

    if (trim_right(fields.stack).size() < fields.stack.size()) ++padded;
    if (ends_in_number(trim_right(fields.stack))) ++counted_twice;
    if (const auto count = parse_integer<std::uint64_t>(fields.last)) counts.push_back(*count);
  }

  constexpr std::size_t long_file = 20;
  Survey found{
      .has_counts = counted > 0,
      .mostly_lacks_counts = (2 * counted < records.size()),
      .is_padded = (2 * padded > counted),
      .has_two_counts = counted > 0 && counted_twice == counted,
      .nearly_has_two_counts = counted_twice > 1 && records.size() - counted_twice <= 1 + records.size() / 10,
      .has_one_line = counted == 1,
      .counts_like_periods = look_like_periods(std::move(counts)),
      .looks_merged = records.size() >= long_file && none_repeats(std::move(stacks))};
  found.likeness = likeness_of(records);
  if (found.likeness == Likeness::likely && starts_with_title(records)) found.likely_title = records.front();
  return found;
}

}  // namespace stackpipe::folded
