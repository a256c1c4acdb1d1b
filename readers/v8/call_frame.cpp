#include "readers/v8/call_frame.hpp"

#include "core/text/numbers.hpp"
#include "core/text/units.hpp"

namespace stackpipe::v8 {

std::int64_t id_from(std::string_view text) { return parse_whole<std::int64_t>(text).value_or(no_number); }

Time time_from(std::string_view text) {
  const auto number = parse_decimal(text);
  return number ? scale_to_whole(*number, microsecond).value_or(no_number) : no_number;
}

std::optional<FrameId> intern_call_frame(const JsonValue& call, Symbols& symbols) {
  const std::string_view name = text_in(&call, "functionName");
  if (name == "(root)") return std::nullopt;
  const std::string_view url = text_in(&call, "url");
  // V8 counts lines from 0, and gives -1 for none.
  const auto line = parse_whole<std::uint32_t>(text_in(&call, "lineNumber"));
  return symbols.intern(FrameText{.name = name.empty() ? "(anonymous)" : name,
                                  .file = url,
                                  .line = line ? *line + 1 : 0,
                                  .kind = url.empty() ? CodeKind::native : CodeKind::jit,
                                  .start_line = line ? *line + 1 : 0});
}

}  // namespace stackpipe::v8
