#include "readers/pprof/raw_locations.hpp"

#include <charconv>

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

std::uint64_t hex_number(std::string_view text) {
  std::uint64_t number = 0;
  consume_prefix(text, "0x");
  std::from_chars(text.data(), text.data() + text.size(), number, 16);
  return number;
}

}  // namespace

RawLocations::Place RawLocations::place_of(std::uint64_t number) {
  const auto [entry, is_new] = places_.try_emplace(number, id_at<Place>(locations_.size()));
  if (is_new) locations_.emplace_back();
  names_.check(locations_.size());
  return entry->second;
}

/// Parses `id: address [M=mapping] [[F]] [function]`, or a later line with a function that it is inlined in.
bool RawLocations::take_location(std::string_view line) {
  if (const auto number = take_number(line)) {
    location_ = &locations_[index_of(place_of(*number))];
    *location_ = {};
    location_->address = hex_number(take_word(line));
    location_->is_whole = true;
    if (line = trim_left(line); consume_prefix(line, "M="))
      location_->mapping = parse_integer<std::uint64_t>(take_word(line)).value_or(0);
    line = trim_left(line);
    consume_prefix(line, "[F]");
    if (line.empty()) return true;
  }
  const std::size_t start_line = line.rfind(" s=");
  if (location_ == nullptr || (start_line == npos && trim(line) != "??")) return false;
  location_->functions.emplace_back(trim(line));
  return true;
}

/// Parses `id: start/limit/offset file build-id [FN]`, where the last three may be empty.
bool RawLocations::take_mapping(std::string_view line) {
  const auto number = take_number(line);
  if (!number) return false;
  std::string_view range = take_word(line);
  const auto take_last_word_if = [&](auto test) {
    std::string_view rest = line;
    const std::string_view word = take_last_word(rest);
    if (!test(word)) return std::string();
    line = rest;
    return std::string(word);
  };
  take_last_word_if(
      [](std::string_view word) { return word.ends_with(']') && word.find_first_not_of("[]FNLI") == npos; });
  const std::string build_id =
      take_last_word_if([](std::string_view word) { return word.size() >= 8 && is_hex(word); });
  mappings_[*number] = {
      std::string(trim(line)),
      build_id,
      {0, hex_number(take_until(range, '/')), hex_number(take_until(range, '/')), hex_number(range)}};
  return true;
}

void RawLocations::name_frames(Entry& location, bool keeps_address, Symbols& symbols,
                               AddressFrames& addresses) {
  const Mapping& mapping = mappings_[location.mapping];
  const std::string& module = mapping.path;
  Location place = mapping.range;
  place.address = location.address;
  place.build_id = mapping.build_id;
  const LocationId at = keeps_address ? symbols.intern(place) : LocationId::none;
  for (auto function = location.functions.rbegin(); function != location.functions.rend(); ++function) {
    std::string_view text = *function;
    FrameText frame{.name = {}, .module = module, .inlined = !location.frames.empty(), .location = at};
    if (const std::size_t start = text.rfind(" s="); start != npos) {
      std::string_view number = text.substr(start + 3);
      frame.start_line = parse_integer<std::uint32_t>(take_digits(number)).value_or(0);
      text = trim(text.substr(0, start));
    }
    take_source_place(text, frame);
    const std::string name = shown_name(text);
    frame.name = name;
    if (!text.empty() && !text.starts_with(":0") && text != "??")
      location.frames.push_back(symbols.intern(frame));
  }
  if (!location.frames.empty()) return addresses.count_named();
  location.frames = addresses.at({module, to_lower(mapping.build_id)}, place);
}

void RawLocations::finish(Symbols& symbols, AddressFrames& addresses) {
  // Addresses would multiply the frames of a profile that is wholly symbolized.
  const bool keeps_addresses = std::ranges::any_of(
      locations_, [](const Entry& location) { return location.is_whole && location.functions.empty(); });
  for (Entry& location : locations_) {
    if (location.is_whole) name_frames(location, keeps_addresses, symbols, addresses);
  }
  addresses.report();
}

bool RawLocations::append_frames(Place place, std::vector<FrameId>& frames) const {
  const Entry& location = locations_[index_of(place)];
  frames.insert(frames.end(), location.frames.begin(), location.frames.end());
  return location.is_whole;
}

}  // namespace stackpipe::pprof
