#include "core/model/labels.hpp"

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "core/text/units.hpp"

namespace stackpipe {

std::optional<LabelNumber> LabelNumber::parse(std::string_view value) {
  std::string_view unit = value;
  const LabelNumber parsed{parse_integer<std::int64_t>(take_until(unit, ' ')).value_or(0), unit};
  const bool has_known_unit = unit.empty() || nanoseconds_in(unit) || bytes_in(unit);
  return has_known_unit && parsed.to_string() == value ? std::optional(parsed) : std::nullopt;
}

std::string LabelNumber::to_string() const {
  return std::to_string(number).append(unit.empty() ? "" : " ").append(unit);
}

}  // namespace stackpipe
