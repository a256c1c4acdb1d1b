#include <fmt/core.h>

#include <array>
#include <map>

#include "core/model/value.hpp"
#include "core/text/escape.hpp"
#include "core/text/lines.hpp"
#include "library/testing/pipeline_tests.hpp"

namespace stackpipe {

std::string stack_difference(std::string_view expected, std::string_view actual) {
  std::map<std::string_view, std::array<Value, 2>> stacks;
  std::array<Value, 2> totals;
  std::string text;
  for (const std::size_t side : {0, 1}) {
    for (std::string_view rest = side == 0 ? expected : actual; !rest.empty();) {
      const std::string_view line = trim(take_until(rest, '\n'));
      std::string_view stack = line;
      if (const auto number = parse_decimal(take_last_word(stack))) {
        stacks[stack][side] += Value::from_billionths(number->billionths);
        totals[side] += Value::from_billionths(number->billionths);
      } else if (!is_blank_or_comment(line)) {
        text += "an expected line has no value at its end: " + in_quotes(line) + '\n';
      }
    }
  }
  constexpr std::size_t most_shown = 30;
  std::size_t differing = 0;
  for (const auto& [stack, values] : stacks) {
    if (values[0] == values[1] || ++differing > most_shown) continue;
    for (const std::size_t side : {0, 1}) {
      if (!values[side].is_zero())
        text += fmt::format("{} {} {}\n", "-+"[side], printable(stack), values[side].to_string());
    }
  }
  if (differing == 0) return text;
  return text + fmt::format("{} of {}{} differ{} (- expected, + got); the total is {}{}\n", differing,
                            count_of(stacks.size(), "stack"),
                            differing > most_shown ? fmt::format(", of which {} are shown,", most_shown) : "",
                            differing == 1 ? "s" : "", totals[1].to_string(),
                            totals[0] == totals[1] ? ", as expected" : " and not " + totals[0].to_string());
}

}  // namespace stackpipe
