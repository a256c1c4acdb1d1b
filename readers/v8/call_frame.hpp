// The fields that all of V8's profile formats share.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/model/sample.hpp"
#include "core/model/symbols.hpp"
#include "readers/json/parser.hpp"
#include "readers/v8/source_map_finder.hpp"

namespace stackpipe::v8 {

inline constexpr std::int64_t microsecond = 1000;
inline constexpr std::int64_t no_number = INT64_MIN;
/// The prefixes of a profile's JSON paths. The inspector's reply wraps the profile in "profile".
inline constexpr std::array wrappers{"", "profile.", "result.profile."};

/// Both functions return `no_number` if the text is not a number. `time_from` reads microseconds.
std::int64_t id_from(std::string_view text);
Time time_from(std::string_view text);

/// Makes frames of `callFrame`s, with their original names and places where a script has a source map.
class CallFrames {
 public:
  explicit CallFrames(const OpenRequest& request);

  /// Returns nothing for `(root)`. `first_line` is the number of the first line and column: 0, or 1 in the
  /// tree form.
  std::optional<FrameId> intern(const JsonValue& call, std::uint32_t first_line = 0);
  /// Returns `frame` at another line. `line` is a line of the generated script, counted from 1.
  FrameId at_line(FrameId frame, std::uint32_t line);

  [[nodiscard]] bool is_idle(FrameId frame) const { return frame == idle_; }

 private:
  struct Mapped {
    const SourceMap* map;
    std::string_view file;
    std::int64_t first_line;  ///< The function's line in the generated script, from 0.
  };

  Symbols& symbols_;
  std::optional<SourceMapFinder> maps_;
  std::optional<FrameId> idle_;
  std::unordered_map<FrameId, Mapped> mapped_;
};

/// Returns the options `symbol_path` and `source_maps`.
std::vector<OptionSpec> source_map_options();

struct LineTicks {
  std::uint32_t line;  ///< From 1, or 0 where it is not known.
  std::uint32_t ticks;
};

/// How a node's own samples are spread over the lines of its function. Empty if the node does not say.
std::vector<LineTicks> line_ticks_of(const JsonValue& node);

}  // namespace stackpipe::v8
