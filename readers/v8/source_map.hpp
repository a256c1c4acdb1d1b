#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "readers/json/parser.hpp"

namespace stackpipe::v8 {

/// Maps positions in a generated script to their sources, as ECMA-426 defines.
class SourceMap {
 public:
  /// Lines and columns count from 0.
  struct Position {
    std::int64_t line = 0;
    std::int64_t column = 0;

    friend auto operator<=>(const Position&, const Position&) = default;
  };

  struct Origin {
    std::string_view file;
    std::uint32_t line;  ///< From 1.
  };

  /// Sources are resolved against `url`, the map's own address. Throws a RunError if the map is invalid.
  SourceMap(std::string_view text, std::string_view url, const Limits& limits);

  /// Both methods return nothing for code that the bundler added.
  [[nodiscard]] std::optional<Origin> origin_of(Position position) const;
  [[nodiscard]] std::optional<Origin> origin_of_line(std::int64_t line) const;

  /// The original name of the function whose parameters start at `position`, or else `name` itself.
  [[nodiscard]] std::string_view name_of_function(Position position, std::string_view name) const;

 private:
  /// `source` and `name` are indexes, or -1 for none.
  struct Segment {
    Position start;
    std::int64_t source = -1;
    std::int64_t line = 0;
    std::int64_t name = -1;
  };

  void add_section(const JsonValue& map, Position offset, std::string_view url);
  void add_segments(std::string_view mappings, Position offset, std::int64_t first_source,
                    std::int64_t first_name);
  [[nodiscard]] std::optional<Origin> origin_in(const Segment& segment) const;

  std::vector<std::string> sources_;
  std::vector<std::string> names_;
  std::vector<Segment> segments_;  ///< Sorted by `start`.
};

/// Resolves `reference` against the file at `base`. Each may be a URL or a path.
std::string resolve_url(std::string_view base, std::string_view reference);

}  // namespace stackpipe::v8
