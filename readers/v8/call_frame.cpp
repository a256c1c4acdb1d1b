#include "readers/v8/call_frame.hpp"

#include <algorithm>

#include "core/text/numbers.hpp"
#include "core/text/units.hpp"

namespace stackpipe::v8 {

std::int64_t id_from(std::string_view text) {
  const std::int64_t id = short_number(text);
  return id >= 0 ? id : parse_whole<std::int64_t>(text).value_or(no_number);
}

Time time_from(std::string_view text) {
  if (const Time time = short_number(text); time >= 0 && time <= INT64_MAX / microsecond)
    return time * microsecond;
  const auto number = parse_decimal(text);
  return number ? scale_to_whole(*number, microsecond).value_or(no_number) : no_number;
}

CallFrames::CallFrames(const OpenRequest& request) : symbols_(request.symbols) {
  if (request.options.flag("source_maps")) maps_.emplace(request);
}

std::optional<FrameId> CallFrames::intern(const JsonValue& call, std::uint32_t first_line) {
  const std::string_view name = text_in(&call, "functionName");
  if (name == "(root)") return std::nullopt;
  const std::string_view url = text_in(&call, "url");
  // V8 writes -1 for an unknown line, which does not parse as unsigned.
  const auto number = parse_whole<std::uint32_t>(text_in(&call, "lineNumber"));
  const std::uint32_t line = number ? *number + 1 - first_line : 0;
  FrameText frame{.name = name.empty() ? "(anonymous)" : name,
                  .file = url,
                  .line = line,
                  .kind = url.empty() ? CodeKind::native : CodeKind::jit,
                  .start_line = line};
  if (name == "(idle)") return idle_ = symbols_.intern(frame);
  const SourceMap* const map = maps_ && line > 0 ? maps_->map_of(url) : nullptr;
  const auto column =
      map != nullptr ? parse_whole<std::uint32_t>(text_in(&call, "columnNumber")) : std::nullopt;
  if (!column) return symbols_.intern(frame);
  const SourceMap::Position position{line - 1, std::int64_t{*column} - first_line};
  // The script's top level starts where its first source does, but is not part of that source.
  const bool is_script = name.empty() && position == SourceMap::Position{};
  const std::optional<SourceMap::Origin> origin = is_script ? std::nullopt : map->origin_of(position);
  if (!origin) return symbols_.intern(frame);
  if (!name.empty()) frame.name = map->name_of_function(position, name);
  frame.file = origin->file;
  frame.line = frame.start_line = origin->line;
  return mapped_.try_emplace(symbols_.intern(frame), Mapped{map, origin->file, position.line}).first->first;
}

FrameId CallFrames::at_line(FrameId frame, std::uint32_t line) {
  const auto mapped = mapped_.find(frame);
  if (mapped == mapped_.end()) return symbols_.at_line(frame, line);
  // V8 gives no column here, and a minified line holds many functions, so the function's first line is not
  // mapped.
  const auto [map, file, first_line] = mapped->second;
  const auto origin = line - 1 > first_line ? map->origin_of_line(line - 1) : std::nullopt;
  return origin && origin->file == file ? symbols_.at_line(frame, origin->line) : frame;
}

std::vector<OptionSpec> source_map_options() {
  return {
      symbol_path_option(),
      {.name = "source_maps",
       .type = OptionType::flag,
       .default_value = "true",
       .help = "Whether JavaScript functions get their original names, files and lines from source maps."}};
}

std::vector<LineTicks> line_ticks_of(const JsonValue& node) {
  const auto number_in = [](const JsonValue& object, std::string_view key) {
    return parse_whole<std::uint32_t>(text_in(&object, key)).value_or(0);
  };
  // The tree form has other names for the list and for its ticks.
  const bool is_tree = node.find("positionTicks") == nullptr;
  std::vector<LineTicks> lines;
  std::uint32_t unplaced = number_in(node, "hitCount");
  for (const JsonValue& entry : list_in(&node, is_tree ? "lineTicks" : "positionTicks")) {
    const std::uint32_t ticks = number_in(entry, is_tree ? "hitCount" : "ticks");
    if (ticks > 0) lines.push_back({number_in(entry, "line"), ticks});
    unplaced -= std::min(unplaced, ticks);
  }
  if (unplaced > 0 && !lines.empty()) lines.push_back({0, unplaced});
  return lines;
}

}  // namespace stackpipe::v8
