#include "readers/otlp/dictionary.hpp"

#include <fmt/format.h>

#include <bit>
#include <boost/algorithm/hex.hpp>
#include <deque>

#include "readers/pprof/report_text.hpp"
#include "readers/shared/protobuf.hpp"

namespace stackpipe::otlp {
namespace {

std::string value_of(const Labels& labels, std::string_view key) {
  const auto found = std::ranges::find(labels, key, &Labels::value_type::first);
  return found != labels.end() ? found->second : "";
}

std::uint32_t as_line(std::uint64_t number) {
  return number <= UINT32_MAX ? static_cast<std::uint32_t>(number) : 0;
}

std::string_view name_of(std::string_view name, std::string_view system_name, std::string_view file) {
  if (!name.empty()) return name;
  return system_name.empty() ? base_name(file) : system_name;
}

/// Returns the value as a label's text, unless it is a list, a map or an index into the dictionary.
std::optional<std::string> plain_value(Message<AnyField>& in, std::string_view unit) {
  std::optional<std::string> value;
  const AnyField field = in.field();
  if (field == AnyField::text) value = in.bytes();
  if (field == AnyField::flag) value = in.number() != 0 ? "true" : "false";
  if (field == AnyField::integer)
    value = LabelNumber{static_cast<std::int64_t>(in.number()), unit == "By" ? "bytes" : unit}.to_string();
  if (field == AnyField::bytes) value = boost::algorithm::hex_lower(std::string(in.bytes()));
  if (field == AnyField::real)
    in.fixed_numbers([&](std::uint64_t bits) { value = fmt::to_string(std::bit_cast<double>(bits)); });
  return value;
}

}  // namespace

Dictionary::Dictionary(std::string_view bytes, Symbols& symbols, AddressFrames& addresses)
    : symbols_(symbols), addresses_(addresses) {
  for (Message<DictionaryField> in(bytes); in.next();) {
    if (index_of(in.field()) < tables_.size()) tables_.at(index_of(in.field())).push_back(in.bytes());
  }
  const auto note = [&](std::uint64_t attribute) { attributes_of_code_.insert(attribute); };
  for (const std::string_view mapping : table(DictionaryField::mapping)) {
    for (Message<MappingField> in(mapping); in.next();) {
      if (in.field() == MappingField::attribute_indices) in.numbers(note);
    }
  }
  for (const std::string_view location : table(DictionaryField::location)) {
    bool has_lines = false;
    for (Message<LocationField> in(location); in.next();) {
      has_lines = has_lines || in.field() == LocationField::line;
      if (in.field() == LocationField::attribute_indices) in.numbers(note);
    }
    keeps_addresses_ = keeps_addresses_ || (!has_lines && !location.empty());
  }
  locations_.resize(table(DictionaryField::location).size());
}

std::string_view Dictionary::entry(DictionaryField field, std::uint64_t index) const {
  constexpr std::array names{"", "mapping", "location", "function", "link", "string", "attribute", "stack"};
  if (index < table(field).size()) return table(field)[index];
  if (index == 0) return {};
  throw Unreadable(fmt::format("is damaged: it refers to {} {}, and the dictionary has {}",
                               names.at(index_of(field)), index, table(field).size()));
}

bool Dictionary::may_describe_sample(std::uint64_t attribute) const {
  return attribute > 0 && attribute < table(DictionaryField::attribute).size() &&
         !attributes_of_code_.contains(attribute);
}

std::pair<std::string, std::string_view> Dictionary::key_and_value(std::string_view message) const {
  std::pair<std::string, std::string_view> found;
  for (Message<KeyValueField> in(message); in.next();) {
    if (in.field() == KeyValueField::key) found.first = in.bytes();
    if (in.field() == KeyValueField::value) found.second = in.bytes();
    if (in.field() == KeyValueField::key_index && found.first.empty()) found.first = text(in.number());
  }
  return found;
}

void Dictionary::add_value(const std::string& key, std::string_view any, std::string_view unit,
                           Labels& labels) const {
  constexpr std::size_t longest_key = 4096;
  std::deque<std::pair<std::string, std::string_view>> pending{{key, any}};
  for (; !pending.empty(); pending.pop_front()) {
    const auto& [name, value] = pending.front();
    if (name.size() > longest_key)
      throw Unreadable("is damaged: an attribute's key is longer than 4,096 bytes");
    for (Message<AnyField> in(value); in.next();) {
      const AnyField field = in.field();
      if (field == AnyField::text_index) labels.emplace_back(name, text(in.number()));
      if (const auto plain = plain_value(in, unit)) labels.emplace_back(name, *plain);
      if (field != AnyField::array && field != AnyField::map) continue;
      for (Message<ListField> items(in.bytes()); items.next();) {
        const auto [inner, item] =
            field == AnyField::map ? key_and_value(items.bytes()) : std::pair(std::string(), items.bytes());
        pending.emplace_back(inner.empty() ? name : fmt::format("{}.{}", name, inner), item);
      }
    }
  }
}

void Dictionary::add_key_value(std::string_view message, Labels& labels) const {
  const auto [key, value] = key_and_value(message);
  add_value(key, value, "", labels);
}

void Dictionary::add_attribute(std::uint64_t index, Labels& labels) const {
  std::string_view key;
  std::string_view value;
  std::string_view unit;
  for (Message<AttributeField> in(entry(DictionaryField::attribute, index)); in.next();) {
    if (in.field() == AttributeField::key_index) key = text(in.number());
    if (in.field() == AttributeField::value) value = in.bytes();
    if (in.field() == AttributeField::unit_index) unit = text(in.number());
  }
  add_value(std::string(key), value, unit, labels);
}

void Dictionary::add_link(std::uint64_t index, Labels& labels) const {
  for (Message<LinkField> in(entry(DictionaryField::link, index));
       in.next() && in.field() <= LinkField::span_id;) {
    const std::string_view key = in.field() == LinkField::trace_id ? trace_label : span_label;
    const std::string id(in.bytes());
    if (id.find_first_not_of('\0') != npos) labels.emplace_back(key, boost::algorithm::hex_lower(id));
  }
}

void Dictionary::find_stack(std::uint64_t index, std::vector<FrameId>& frames) {
  frames.clear();
  for (Message<ListField> in(entry(DictionaryField::stack, index));
       in.next() && in.field() == ListField::items;) {
    in.numbers([&](std::uint64_t location) {
      const std::string_view message = entry(DictionaryField::location, location);
      locations_.resize(std::max<std::size_t>(1, locations_.size()));
      if (locations_[location].empty()) locations_[location] = frames_at(message);
      frames.insert(frames.end(), locations_[location].rbegin(), locations_[location].rend());
    });
  }
  std::ranges::reverse(frames);
}

std::vector<FrameId> Dictionary::frames_at(std::string_view location) {
  Location place;
  std::string_view mapping;
  std::string_view module;
  std::vector<Numbers<3>> lines;
  Labels attributes;
  const auto add = [&](std::uint64_t index) { add_attribute(index, attributes); };
  for (Message<LocationField> in(location); in.next();) {
    if (in.field() == LocationField::mapping) mapping = entry(DictionaryField::mapping, in.number());
    if (in.field() == LocationField::address) place.address = in.number();
    if (in.field() == LocationField::line) lines.emplace_back(in.bytes());
    if (in.field() == LocationField::attribute_indices) in.numbers(add);
  }
  for (Message<MappingField> in(mapping); in.next();) {
    if (in.field() == MappingField::start) place.mapping_start = in.number();
    if (in.field() == MappingField::limit) place.mapping_limit = in.number();
    if (in.field() == MappingField::file_offset) place.file_offset = in.number();
    if (in.field() == MappingField::filename) module = text(in.number());
    if (in.field() == MappingField::attribute_indices) in.numbers(add);
  }
  const std::string build_id = value_of(attributes, build_id_key);
  place.build_id = build_id;
  const LocationId at = keeps_addresses_ ? symbols_.intern(place) : LocationId::none;
  std::vector<FrameId> frames;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const Numbers<5> function(entry(DictionaryField::function, (*line)[LineField::function]));
    const std::string_view file = text(function[FunctionField::filename]);
    const std::string name(
        name_of(text(function[FunctionField::name]), text(function[FunctionField::system_name]), file));
    if (name.empty()) continue;
    frames.push_back(symbols_.intern(FrameText{
        .name = is_own ? name : pprof::shown_name(name),
        .module = module,
        .file = file,
        .line = as_line((*line)[LineField::line]),
        .kind = value_of(attributes, frame_type_key) == "kernel" ? CodeKind::kernel : CodeKind::native,
        .inlined = !frames.empty(),
        .start_line = as_line(function[FunctionField::start_line]),
        .location = at}));
  }
  if (frames.empty()) return addresses_.at({std::string(module), to_lower(build_id)}, place);
  addresses_.count_named();
  return frames;
}

}  // namespace stackpipe::otlp
