#include "readers/pprof/raw_locations.hpp"

#include <fmt/core.h>

#include "core/text/numbers.hpp"
#include "readers/pprof/report_text.hpp"

namespace stackpipe::pprof {
namespace {

/// Takes `12:` off a line of the Locations or the Mappings.
std::optional<std::uint64_t> take_number(std::string_view& line) {
  std::string_view rest = line;
  std::string_view word = take_word(rest);
  const auto number = consume_suffix(word, ":") ? parse_integer<std::uint64_t>(word) : std::nullopt;
  if (!number || !trim_left(rest).starts_with("0x")) return std::nullopt;
  line = rest;
  return number;
}

}  // namespace

RawLocations::Place RawLocations::place_of(std::uint64_t number) {
  const auto [entry, is_new] = places_.try_emplace(number, id_at<Place>(locations_.size()));
  if (is_new) locations_.emplace_back();
  names_.check(locations_.size());
  return entry->second;
}

/// `id: address [M=mapping] [[F]] [function]`, and a line for each function that the first is inlined in.
bool RawLocations::take_location(std::string_view line) {
  if (const auto number = take_number(line)) {
    location_ = &locations_[index_of(place_of(*number))];
    *location_ = {};
    location_->address = take_word(line);
    location_->is_whole = true;
    if (line = trim_left(line); consume_prefix(line, "M="))
      location_->mapping = parse_integer<std::uint64_t>(take_word(line)).value_or(0);
    line = trim_left(line);
    consume_prefix(line, "[F]");
    if (line.empty()) return true;
  }
  const std::size_t start_line = line.rfind(" s=");
  if (location_ == nullptr || (start_line == npos && trim(line) != "??")) return false;
  location_->functions.emplace_back(trim(line.substr(0, start_line)));
  return true;
}

/// `id: start/limit/offset file build-id [FN]`, where the last three may be empty.
bool RawLocations::take_mapping(std::string_view line) {
  const auto number = take_number(line);
  if (!number) return false;
  take_word(line);
  const auto drop_last_word_if = [&](auto test) {
    if (std::string_view rest = line; test(take_last_word(rest))) line = rest;
  };
  drop_last_word_if(
      [](std::string_view word) { return word.ends_with(']') && word.find_first_not_of("[]FNLI") == npos; });
  drop_last_word_if([](std::string_view word) { return word.size() >= 8 && is_hex(word); });
  modules_[*number] = trim(line);
  return true;
}

void RawLocations::name_frames(Location& location, Symbols& symbols) {
  const std::string& module = modules_[location.mapping];
  for (auto function = location.functions.rbegin(); function != location.functions.rend(); ++function) {
    std::string_view text = *function;
    FrameText frame{.name = {}, .module = module, .inlined = !location.frames.empty()};
    take_source_place(text, frame);
    const std::string name = shown_name(text);
    frame.name = name;
    if (!text.empty() && !text.starts_with(":0") && text != "??")
      location.frames.push_back(symbols.intern(frame));
  }
  if (!location.frames.empty()) return;
  const std::string name = module.empty() ? location.address : fmt::format("[{}]", base_name(module));
  location.frames.push_back(symbols.intern(FrameText{name, module}));
}

void RawLocations::finish(Symbols& symbols) {
  for (Location& location : locations_) {
    if (location.is_whole) name_frames(location, symbols);
  }
}

bool RawLocations::append_frames(Place place, std::vector<FrameId>& frames) const {
  const Location& location = locations_[index_of(place)];
  frames.insert(frames.end(), location.frames.begin(), location.frames.end());
  return location.is_whole;
}

}  // namespace stackpipe::pprof
