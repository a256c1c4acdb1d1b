#include "readers/pprof/debug_scale.hpp"

#include <cmath>

namespace stackpipe::pprof {
namespace {

/// Returns the numbers in a text such as `1: 2 [3: 4]`, or none if the text contains anything else.
std::vector<std::uint64_t> numbers_in(std::string_view text) {
  std::vector<std::uint64_t> numbers;
  constexpr std::string_view punctuation = " \t:[]";
  for (std::size_t start = text.find_first_not_of(punctuation); start != npos;) {
    const std::size_t end = text.find_first_of(punctuation, start);
    const auto number = parse_integer<std::uint64_t>(text.substr(start, end - start));
    if (!number) return {};
    numbers.push_back(*number);
    start = text.find_first_not_of(punctuation, end);
  }
  return numbers;
}

/// Truncates `amount` as pprof does, and caps it just past the largest total so that overflow is reported.
Value estimate(double amount) {
  return Value::from_billionths(static_cast<Int128>(std::min(amount, 0x1p65)) * billion);
}

/// From version 1.20, Go's runtime multiplies each contention and its cycles by the sampling period as it
/// records them, and the text still states that period. Only the numbers tell such a profile from an older
/// one.
bool are_all_multiples(const Lines& head, std::uint64_t period) {
  for (std::size_t i = 0; i < head.size(); ++i) {
    const std::size_t at = head[i].find('@');
    if (at == npos) continue;
    for (const std::uint64_t number : numbers_in(head[i].substr(0, at))) {
      if (number % period != 0) return false;
    }
  }
  return true;
}

bool is_heap_title(std::string_view line) { return line.starts_with("heap profile:") && contains(line, "@"); }

bool is_contention_title(std::string_view line) {
  return line.starts_with("--- contention") || line == "--- mutex:";
}

/// Returns the NAME of a line `NAME profile: total N`, or an empty view for any other line.
std::string_view counted_thing(std::string_view line) {
  const std::string_view name = take_word(line);
  const bool fits = take_word(line) == "profile:" && take_word(line) == "total" && is_digits(trim(line));
  return fits ? name : "";
}

}  // namespace

bool DebugScale::is_title(std::string_view line) {
  return is_heap_title(line) || is_contention_title(line) || !counted_thing(line).empty();
}

bool DebugScale::is_setting(std::string_view line) {
  const std::string_view key = trim(take_until(line, '='));
  return key == "cycles/second" || key == "sampling period" || key == "ms since reset" ||
         key == "discarded samples";
}

DebugScale::DebugScale(const Lines& head) {
  std::size_t at = 0;
  while (at + 1 < head.size() && !is_title(trim_left(head[at]))) ++at;
  const std::string_view title = trim_left(head[at]);
  if (is_heap_title(title)) {
    take_heap_title(title);
  } else if (is_contention_title(title)) {
    kind_ = Kind::contention;

    for (++at; at < head.size() && !contains(head[at], "@"); ++at) {
      std::string_view value = head[at];
      const std::string_view key = trim(take_until(value, '='));
      const std::uint64_t number = parse_integer<std::uint64_t>(trim(value)).value_or(0);
      if (key == "cycles/second") cycles_a_second_ = number;
      if (key == "sampling period") period_ = std::max<std::uint64_t>(number, 1);
    }
    is_scaled_ = title == "--- mutex:" && are_all_multiples(head, period_);
    metrics_ = {{"contentions", ""}, {"delay", cycles_a_second_ > 0 ? "nanoseconds" : "cycles"}};
  } else {
    metrics_ = {{std::string(counted_thing(title)), ""}};
    std::string_view rest = title;
    stated_total_ = {Value::whole(parse_integer<std::uint64_t>(take_last_word(rest)).value_or(0)), "stacks"};
  }
}

PeriodType DebugScale::period_type() const {
  if (kind_ == Kind::count) return {metrics_[0].name, "count", 1};
  return kind_ == Kind::heap ? PeriodType{"space", "bytes", period_}
                             : PeriodType{"contentions", "count", period_};
}

Value DebugScale::part_of_total(std::string_view numbers) const {
  const std::vector<std::uint64_t> given = numbers_in(numbers);
  const std::size_t place = has_allocations_ ? 2 : 0;
  return place < given.size() ? Value::whole(given[place]) : Value{};
}

void DebugScale::take_heap_title(std::string_view line) {
  kind_ = Kind::heap;
  take_until(line, ':');
  const std::vector<std::uint64_t> totals = numbers_in(take_until(line, '@'));
  const std::string_view sampler = trim(take_until(line, '/'));
  period_ = parse_integer<std::uint64_t>(trim(line)).value_or(1);
  // Go prints twice its sampling rate. A sampler that prints no rate records every allocation.
  if (sampler == "heap") period_ /= 2;
  has_allocations_ = totals.size() == 4 && ((totals[2] != totals[0] && totals[2] != 0) ||
                                            (totals[3] != totals[1] && totals[3] != 0));
  if (totals.size() == 4) stated_total_ = {Value::whole(totals[has_allocations_ ? 2 : 0]), "objects"};
  if (has_allocations_) {
    metrics_ = {
        {"alloc_objects", ""}, {"alloc_space", "bytes"}, {"inuse_objects", ""}, {"inuse_space", "bytes"}};
  } else {
    metrics_ = {{"objects", ""}, {"space", "bytes"}};
  }
}

/// Allocations are sampled by a Poisson process over bytes, so small objects are seen less often.
void DebugScale::add_heap_pair(std::uint64_t objects, std::uint64_t bytes, Values& values) const {
  if (objects == 0 || bytes == 0 || period_ <= 1) {
    values.insert(values.end(), {Value::whole(objects), Value::whole(bytes)});
    return;
  }
  const double mean_size = static_cast<double>(bytes) / static_cast<double>(objects);
  const double scale = 1 / -std::expm1(-mean_size / static_cast<double>(period_));
  values.insert(values.end(), {estimate(static_cast<double>(objects) * scale),
                               estimate(static_cast<double>(bytes) * scale)});
}

bool DebugScale::read(std::string_view numbers, Values& values, Labels& labels) const {
  const std::vector<std::uint64_t> given = numbers_in(numbers);
  if (kind_ == Kind::count && given.size() == 1) {
    values.push_back(Value::whole(given[0]));
  } else if (kind_ == Kind::contention && given.size() == 2) {
    const double period = is_scaled_ ? 1 : static_cast<double>(period_);
    const double cycles_a_unit = cycles_a_second_ > 0 ? static_cast<double>(cycles_a_second_) / billion : 1;
    values.push_back(estimate(static_cast<double>(given[1]) * period));
    values.push_back(estimate(static_cast<double>(given[0]) * period / cycles_a_unit));
  } else if (kind_ == Kind::heap && given.size() == 4) {
    if (has_allocations_) add_heap_pair(given[2], given[3], values);
    add_heap_pair(given[0], given[1], values);
    const std::size_t pair = given[0] != 0 ? 0 : 2;
    if (given[pair] != 0) labels.emplace_back("bytes", std::to_string(given[pair + 1] / given[pair]));
  } else {
    return false;
  }
  return true;
}

}  // namespace stackpipe::pprof
