#include "readers/v8/call_frame.hpp"

#include <algorithm>

#include "core/text/numbers.hpp"
#include "core/text/units.hpp"

namespace stackpipe::v8 {

std::int64_t id_from(std::string_view text) { return parse_whole<std::int64_t>(text).value_or(no_number); }

Time time_from(std::string_view text) {
  const auto number = parse_decimal(text);
  return number ? scale_to_whole(*number, microsecond).value_or(no_number) : no_number;
}

std::optional<FrameId> intern_call_frame(const JsonValue& call, Symbols& symbols, std::uint32_t first_line) {
  const std::string_view name = text_in(&call, "functionName");
  if (name == "(root)") return std::nullopt;
  const std::string_view url = text_in(&call, "url");
  // It is -1 for none.
  const auto number = parse_whole<std::uint32_t>(text_in(&call, "lineNumber"));
  const std::uint32_t line = number ? *number + 1 - first_line : 0;
  return symbols.intern(FrameText{.name = name.empty() ? "(anonymous)" : name,
                                  .file = url,
                                  .line = line,
                                  .kind = url.empty() ? CodeKind::native : CodeKind::jit,
                                  .start_line = line});
}

std::vector<LineTicks> line_ticks_of(const JsonValue& node) {
  const auto number_in = [](const JsonValue& object, std::string_view key) {
    return parse_whole<std::uint32_t>(text_in(&object, key)).value_or(0);
  };
  // The tree form has other names for both.
  const JsonValue* const positions = node.find("positionTicks");
  const JsonValue* const list = positions != nullptr ? positions : node.find("lineTicks");
  if (list == nullptr) return {};
  std::vector<LineTicks> lines;
  std::uint32_t unplaced = number_in(node, "hitCount");
  for (const JsonValue& entry : *list) {
    const std::uint32_t ticks = number_in(entry, positions != nullptr ? "ticks" : "hitCount");
    if (ticks > 0) lines.push_back({number_in(entry, "line"), ticks});
    unplaced -= std::min(unplaced, ticks);
  }
  if (unplaced > 0 && !lines.empty()) lines.push_back({0, unplaced});
  return lines;
}

}  // namespace stackpipe::v8
