#include "readers/call_graph/callgrind_line.hpp"

#include <algorithm>
#include <array>

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "core/text/units.hpp"

namespace stackpipe::call_graph::callgrind {
namespace {

constexpr auto header_keys =
    std::to_array<std::string_view>({"version", "creator", "pid", "thread", "part", "cmd", "desc", "event",
                                     "events", "positions", "summary", "totals"});
constexpr auto specification_keys = std::to_array<std::string_view>(
    {"fn", "cfn", "calls", "fl", "fi", "fe", "cfi", "cfl", "ob", "cob", "jump", "jcnd", "jfi", "jfn"});

}  // namespace

Line::Line(std::string_view text) : value(trim(text)) {
  if (value.empty() || value.front() == '#') {
    kind = Kind::blank;
  } else if (value.starts_with("==== NEW PROFILING FILE")) {
    // Xdebug writes this line above each run that it appends to a file.
    kind = Kind::header;
  } else if (is_digit(value.front()) || contains("+-*", value.substr(0, 1))) {
    kind = Kind::costs;
  } else if (const std::size_t end = std::min(value.find(':'), value.find('=')); end != npos) {
    key = value.substr(0, end);
    if (value[end] == ':' && std::ranges::count(header_keys, key) > 0) kind = Kind::header;
    if (value[end] == '=' && std::ranges::count(specification_keys, key) > 0) kind = Kind::specification;
    value = trim_left(value.substr(end + 1));
  }
}

Event::Event(std::string_view word) : word(word), metric{std::string(word), ""} {
  std::string_view unit = word;
  std::string_view name = word;
  if (consume_suffix(unit, ")") && contains(unit, "(")) name = take_until(unit, '(');
  consume_suffix(name, "_");
  // pyprof2calltree's event is just "ns". Shorter words, such as "h", are more likely to mean something else.
  const bool has_unit = name.size() + unit.size() < word.size() && !name.empty();
  const bool is_unit = word == "ns" || word == "us" || word == "ms";
  if (has_unit || is_unit) {
    const std::string_view digits = take_digits(unit);
    const std::uint64_t factor = digits.empty() ? 1 : parse_integer<std::uint16_t>(digits).value_or(0);
    const std::optional<std::int64_t> nanoseconds = nanoseconds_in(unit);
    if (const std::optional<std::int64_t> size = nanoseconds ? nanoseconds : bytes_in(unit);
        size && factor > 0) {
      metric = {std::string(is_unit ? "time" : name), nanoseconds ? "nanoseconds" : "bytes"};
      if (__builtin_mul_overflow(factor, *size, &scale)) throw BadLine("an event's unit is too large");
    }
  }
  if (metric.name == Metric::samples().name || metric.name == Metric::calls().name) metric.name += "_event";
}

}  // namespace stackpipe::call_graph::callgrind
