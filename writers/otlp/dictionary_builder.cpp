#include "writers/otlp/dictionary_builder.hpp"

#include <boost/algorithm/hex.hpp>

#include "core/text/escape.hpp"

namespace stackpipe::otlp {
namespace {

/// Protobuf's strings must be UTF-8.
std::string as_utf8(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; }) ? std::string(text)
                                                                             : printable(text);
}

/// A number without a unit stays text, as it may be an id or a version, unless the conventions make it a
/// number.
std::string any_value(const Attribute& attribute, std::string_view* unit) {
  const auto& [key, values] = attribute;
  const bool is_numeric = key == pid_key || key == tid_key || key == type_order_key || key == records_key;
  const auto encoded = [&, is_one = values.size() == 1](const std::string& value) {
    Encoded<AnyField> any;
    const std::optional<LabelNumber> number = LabelNumber::parse(value);
    if (!number || (number->unit.empty() ? !is_numeric : unit == nullptr || !is_one))
      return any.bytes(AnyField::text, as_utf8(value)).text;
    if (unit != nullptr) *unit = number->unit;
    any.builder().add_int64(AnyField::integer, number->number);
    return any.text;
  };
  if (values.size() == 1 && key != type_order_key && key != comment_key) return encoded(values[0]);
  Encoded<ListField> array;
  for (const std::string& value : values) array.bytes(ListField::items, encoded(value));
  return Encoded<AnyField>().bytes(AnyField::array, array.text).text;
}

}  // namespace

std::string key_value(const Attribute& attribute) {
  return Encoded<KeyValueField>()
      .bytes(KeyValueField::key, as_utf8(attribute.first))
      .bytes(KeyValueField::value, any_value(attribute, nullptr))
      .text;
}

std::uint64_t DictionaryBuilder::text(std::string_view value) {
  return entry(DictionaryField::string, as_utf8(value));
}

std::uint64_t DictionaryBuilder::attribute(const Attribute& attribute) {
  std::string_view unit;
  const std::string value = any_value(attribute, &unit);
  Encoded<AttributeField> message;
  message.number(AttributeField::key_index, text(attribute.first)).bytes(AttributeField::value, value);
  return entry(DictionaryField::attribute,
               message.number(AttributeField::unit_index, text(unit == "bytes" ? "By" : unit)).text);
}

std::uint64_t DictionaryBuilder::link(const std::string& trace_id, const std::string& span_id) {
  using boost::algorithm::unhex;
  return entry(DictionaryField::link, Encoded<LinkField>()
                                          .bytes(LinkField::trace_id, unhex(trace_id))
                                          .bytes(LinkField::span_id, unhex(span_id))
                                          .text);
}

std::uint64_t DictionaryBuilder::stack(StackId id) {
  std::uint64_t& known = stacks_[id];
  if (known != 0 || id == StackId::empty) return known;
  std::vector<FrameId> path;
  profile_.stacks.path(id, path);
  std::vector<std::uint64_t> locations;
  for (std::span<const FrameId> frames = path; !frames.empty();) {
    std::size_t start = frames.size() - 1;
    while (start > 0 && profile_.symbols.frame(frames[start]).inlined) --start;
    locations.push_back(location(frames.subspan(start)));
    frames = frames.first(start);
  }
  return known = entry(DictionaryField::stack, Encoded<ListField>().packed(ListField::items, locations).text);
}

/// A frame and those inlined into it are one location.
std::uint64_t DictionaryBuilder::location(std::span<const FrameId> frames) {
  if (frames.size() == 1 && plain_locations_[frames[0]] != 0) return plain_locations_[frames[0]];
  const FrameText outermost = profile_.symbols.frame(frames[0]);
  const Location place = profile_.symbols.location(outermost.location);
  Encoded<MappingField> mapping;
  mapping.number(MappingField::start, place.mapping_start)
      .number(MappingField::limit, place.mapping_limit)
      .number(MappingField::file_offset, place.file_offset);
  mapping.number(MappingField::filename, text(outermost.module));
  if (!place.build_id.empty())
    mapping.packed(MappingField::attribute_indices,
                   std::array{attribute({std::string(build_id_key), {std::string(place.build_id)}})});
  Encoded<LocationField> message;
  message.number(LocationField::mapping, entry(DictionaryField::mapping, mapping.text))
      .number(LocationField::address, place.address);
  for (auto id = frames.rbegin(); id != frames.rend(); ++id) {
    const FrameText frame = profile_.symbols.frame(*id);
    if (frame.unsymbolized && frame.location != LocationId::none) continue;
    Encoded<FunctionField> function;
    function.number(FunctionField::name, text(frame.name.empty() ? "[unknown]" : frame.name));
    function.number(FunctionField::filename, text(frame.file))
        .number(FunctionField::start_line, frame.start_line);
    message.bytes(LocationField::line,
                  Encoded<LineField>()
                      .number(LineField::function, entry(DictionaryField::function, function.text))
                      .number(LineField::line, frame.line)
                      .text);
  }
  if (outermost.kind == CodeKind::kernel)
    message.packed(LocationField::attribute_indices,
                   std::array{attribute({std::string(frame_type_key), {"kernel"}})});
  const std::uint64_t index = entry(DictionaryField::location, message.text);
  return frames.size() == 1 ? plain_locations_[frames[0]] = index : index;
}

std::string DictionaryBuilder::finish() const {
  Encoded<DictionaryField> dictionary;
  // Some decoders want ids of full length even in the zero value.
  const std::string no_link = Encoded<LinkField>()
                                  .bytes(LinkField::trace_id, std::string(16, '\0'))
                                  .bytes(LinkField::span_id, std::string(8, '\0'))
                                  .text;
  for (std::size_t field = 1; field < tables_.size(); ++field) {
    const auto table = id_at<DictionaryField>(field);
    for (std::size_t i = 0; i < tables_.at(field).size(); ++i)
      dictionary.bytes(
          table, i == 0 && table == DictionaryField::link ? no_link : tables_.at(field)[id_at<TextId>(i)]);
  }
  return dictionary.text;
}

}  // namespace stackpipe::otlp
