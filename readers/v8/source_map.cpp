#include "readers/v8/source_map.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/error.hpp"
#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::v8 {
namespace {

/// Consumes a VLQ: base64 digits of 5 bits each, lowest first, with the sign in the lowest bit.
std::int64_t take_vlq(std::string_view& text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::int64_t value = 0;
  for (int shift = 0; !text.empty() && shift < 35; shift += 5) {
    const std::size_t digit = digits.find(text.front());
    if (digit == npos) break;
    text.remove_prefix(1);
    value |= static_cast<std::int64_t>(digit & 31) << shift;
    if (digit < 32) return (value & 1) != 0 ? -(value >> 1) : value >> 1;
  }
  throw RunError("its mappings are damaged");
}

}  // namespace

std::string resolve_url(std::string_view base, std::string_view reference) {
  if (contains(reference, "://")) return std::string(reference);
  const std::size_t scheme_end = base.find("://");
  const std::size_t path_start =
      scheme_end == npos ? 0 : std::min(base.size(), base.find('/', scheme_end + 3));
  const std::filesystem::path path = std::filesystem::path(base.substr(path_start)).parent_path() / reference;
  return std::string(base.substr(0, path_start)) + path.lexically_normal().string();
}

SourceMap::SourceMap(std::string_view text, std::string_view url, const Limits& limits) {
  // Servers may add this line, so that no browser runs the map as a script.
  if (text.starts_with(")]}'")) take_until(text, '\n');
  JsonParser parser(limits);
  const JsonValue* const map = parser.parse(text);
  if (map == nullptr) throw RunError("it is " + parser.complaint());
  if (const JsonValue* const sections = map->find("sections")) {
    for (const JsonValue& section : *sections) {
      const auto offset = [&](std::string_view key) {
        return parse_whole<std::int32_t>(text_in(section.find("offset"), key)).value_or(0);
      };
      if (const JsonValue* const part = section.find("map"))
        add_section(*part, {offset("line"), offset("column")}, url);
    }
  } else {
    add_section(*map, {}, url);
  }
  std::ranges::stable_sort(segments_, {}, &Segment::start);
}

void SourceMap::add_section(const JsonValue& map, Position offset, std::string_view url) {
  const JsonValue* const sources = map.find("sources");
  if (sources == nullptr || map.find("mappings") == nullptr) throw RunError("it needs sources and mappings");
  const auto first_source = std::ssize(sources_);
  const auto first_name = std::ssize(names_);
  std::string root(text_in(&map, "sourceRoot"));
  if (!root.empty() && !root.ends_with('/')) root += '/';
  for (const JsonValue& source : *sources)
    sources_.push_back(
        source.kind == JsonValue::Kind::string ? resolve_url(url, root + std::string(source.text)) : "");
  for (const JsonValue& name : list_in(&map, "names")) names_.emplace_back(name.text);
  add_segments(text_in(&map, "mappings"), offset, first_source, first_name);
}

void SourceMap::add_segments(std::string_view mappings, Position offset, std::int64_t first_source,
                             std::int64_t first_name) {
  // Each field is the difference from that of the segment before. The column starts anew in each line.
  enum Field : std::size_t { column, source, source_line, source_column, name };
  std::array<std::int64_t, 5> fields{offset.column, first_source, 0, 0, first_name};
  for (std::int64_t line = offset.line; !mappings.empty(); ++line, fields[column] = 0) {
    for (std::string_view segments = take_until(mappings, ';'); !segments.empty();) {
      std::size_t count = 0;
      for (std::string_view rest = take_until(segments, ','); !rest.empty() && count < fields.size(); ++count)
        fields.at(count) += take_vlq(rest);
      const bool has_source = count > source_column;
      const bool has_name = count > name;
      if ((has_source && (fields[source] < first_source || fields[source] >= std::ssize(sources_) ||
                          fields[source_line] < 0)) ||
          (has_name && (fields[name] < first_name || fields[name] >= std::ssize(names_))))
        throw RunError("its mappings refer to a source or a name that it does not list");
      if (count > 0)
        segments_.push_back({{line, fields[column]},
                             has_source ? fields[source] : -1,
                             fields[source_line],
                             has_name ? fields[name] : -1});
    }
  }
}

std::optional<SourceMap::Origin> SourceMap::origin_in(const Segment& segment) const {
  if (segment.source < 0 || sources_[segment.source].empty()) return std::nullopt;
  return Origin{sources_[segment.source], static_cast<std::uint32_t>(segment.line + 1)};
}

std::optional<SourceMap::Origin> SourceMap::origin_of(Position position) const {
  const auto after = std::ranges::upper_bound(segments_, position, {}, &Segment::start);
  return after != segments_.begin() && std::prev(after)->start.line == position.line
             ? origin_in(*std::prev(after))
             : std::nullopt;
}

std::optional<SourceMap::Origin> SourceMap::origin_of_line(std::int64_t line) const {
  const auto first = std::ranges::lower_bound(segments_, Position{line, 0}, {}, &Segment::start);
  return first != segments_.end() && first->start.line == line ? origin_in(*first) : std::nullopt;
}

/// A map names tokens and not functions, so this looks for the token that gave the function its name.
std::string_view SourceMap::name_of_function(Position position, std::string_view name) const {
  // A name such as `exports.run` or `get size` is more than one token.
  if (name.empty() || name.find_first_of(". ") != npos) return name;
  constexpr std::array<std::string_view, 9> between_name_and_parameters{"",
                                                                        "=",
                                                                        " = ",
                                                                        "=function",
                                                                        " = function",
                                                                        "{constructor",
                                                                        "=async function",
                                                                        " = async function",
                                                                        "=class{constructor"};
  for (const std::string_view between : between_name_and_parameters) {
    const Position start{position.line, position.column - std::ssize(between) - std::ssize(name)};
    auto segment = std::ranges::lower_bound(segments_, start, {}, &Segment::start);
    if (segment == segments_.end() || segment->start != start) continue;
    for (; segment != segments_.end() && segment->start == start; ++segment) {
      if (segment->name >= 0) return names_[segment->name];
    }
    break;
  }
  return name;
}

}  // namespace stackpipe::v8
