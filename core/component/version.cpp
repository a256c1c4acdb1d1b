#include "core/component/version.hpp"

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {

std::string_view program_version() { return STACKPIPE_VERSION; }

std::optional<std::array<unsigned, 3>> parse_version(std::string_view text) {
  consume_prefix(text, "v");
  std::array<unsigned, 3> parts{};
  for (unsigned& part : parts) {
    const auto number = parse_integer<unsigned>(take_until(text, '.'));
    if (!number) break;
    part = *number;
    if (text.empty()) return parts;
  }
  return std::nullopt;
}

}  // namespace stackpipe
