#include "readers/otlp/profiles.hpp"

#include <boost/endian/conversion.hpp>

#include "core/text/units.hpp"
#include "readers/shared/protobuf.hpp"

namespace stackpipe::otlp {
namespace {

template <typename Field>
std::vector<std::string_view> all_of(std::string_view message, Field field) {
  std::vector<std::string_view> found;
  for (Message<Field> in(message); in.next();) {
    if (in.field() == field) found.push_back(in.bytes());
  }
  return found;
}

std::string_view dictionary_in(std::string_view data) {
  const std::vector<std::string_view> found = all_of(data, DataField::dictionary);
  if (found.empty())
    throw Unreadable(
        "has no dictionary, so it is cut off, or has the incompatible layout of opentelemetry-proto 1.6 or "
        "earlier");
  return found[0];
}

ProfileGroup::Column column_for(std::string_view name, std::string_view unit) {
  if (const auto scale = nanoseconds_in(unit)) return {{std::string(name), "nanoseconds"}, *scale};
  if (const auto scale = unit == "By" ? 1 : bytes_in(unit)) return {{std::string(name), "bytes"}, *scale};
  const bool is_count = unit == "count" || unit == "1" || unit == name || unit.starts_with('{');
  return {{name.empty() ? "samples" : std::string(name), std::string(is_count ? "" : unit)}};
}

ProfileGroup read_profile(std::string_view message, const Dictionary& dictionary) {
  ProfileGroup profile;
  Numbers<3> type("");
  std::vector<std::string_view> samples;
  for (Message<ProfileField> in(message); in.next();) {
    const ProfileField field = in.field();
    if (field == ProfileField::time && in.has_bytes()) refuse_earlier_layout("a profile lists locations");
    if (field == ProfileField::sample_type) type = Numbers<3>(in.bytes());
    if (field == ProfileField::sample) samples.push_back(in.bytes());
    if (field == ProfileField::time)
      in.fixed_numbers(
          [&](std::uint64_t time) { profile.start = std::max<Time>(0, static_cast<Time>(time)); });
    if (field == ProfileField::duration) profile.duration = std::max<Time>(0, static_cast<Time>(in.number()));
    if (field == ProfileField::period) profile.period.period = in.number();
    if (field == ProfileField::attribute_indices)
      in.numbers([&](std::uint64_t index) { dictionary.add_attribute(index, profile.labels); });
    if (field != ProfileField::period_type) continue;
    const Numbers<3> period(in.bytes());
    profile.period.name = dictionary.text(period[ValueTypeField::type]);
    profile.period.unit = dictionary.text(period[ValueTypeField::unit]);
  }
  std::erase_if(profile.labels, [](const auto& label) { return label.first.starts_with("pprof."); });
  Observations sample;
  for (const std::string_view bytes : samples) {
    sample.read(bytes, dictionary);
    (sample.times.empty() ? profile.has_untimed_samples : profile.has_timed_samples) = true;
  }
  profile.columns = {
      column_for(dictionary.text(type[ValueTypeField::type]), dictionary.text(type[ValueTypeField::unit]))};
  profile.columns[0].samples = std::move(samples);
  return profile;
}

bool belongs_to(const ProfileGroup& profile, const ProfileGroup& group, const Dictionary& dictionary) {
  const ProfileGroup::Column& own = profile.columns[0];
  Observations first;
  Observations second;
  const auto are_alike = [&](std::string_view a, std::string_view b) {
    first.read(a, dictionary);
    second.read(b, dictionary);
    return std::tie(first.stack, first.link, first.attributes, first.times) ==
               std::tie(second.stack, second.link, second.attributes, second.times) &&
           first.size() == second.size();
  };
  return profile.labels == group.labels && profile.period == group.period &&
         std::ranges::count(group.columns, own.metric, &ProfileGroup::Column::metric) == 0 &&
         std::ranges::equal(own.samples, group.columns[0].samples, are_alike);
}

void read_scope(std::string_view message, const Labels& resource, Document& document) {
  Labels notes;
  for (const std::string_view scope : all_of(message, ScopeProfilesField::scope)) {
    for (const std::string_view attribute : all_of(scope, ScopeField::attribute))
      document.dictionary.add_key_value(attribute, notes);
    if (all_of(scope, ScopeField::name) == std::vector{own_scope}) document.dictionary.is_own = true;
  }
  std::vector<std::uint64_t> orders;
  for (const auto& [key, value] : notes) {
    if (key == type_order_key) orders.push_back(parse_integer<std::uint64_t>(value).value_or(0));
  }
  std::ranges::copy(notes, std::back_inserter(document.notes));
  const std::size_t first_group = document.groups.size();
  for (std::size_t index = 0; const std::string_view bytes : all_of(message, ScopeProfilesField::profile)) {
    ProfileGroup profile = read_profile(bytes, document.dictionary);
    profile.columns[0].order = index < orders.size() ? orders[index] : 0;
    ++index;
    if (profile.columns[0].samples.empty()) continue;
    std::ranges::copy(resource, std::back_inserter(profile.labels));
    if (document.groups.size() > first_group &&
        belongs_to(profile, document.groups.back(), document.dictionary)) {
      document.groups.back().columns.push_back(std::move(profile.columns[0]));
    } else {
      document.groups.push_back(std::move(profile));
    }
  }
}

/// Returns the first field `number` of a message that may be cut off, as far as it is there.
std::optional<std::string_view> first_field(std::string_view message, std::uint32_t number) {
  for (const char* at = message.data(); at != message.end();) {
    const std::uint64_t tag = protozero::decode_varint(&at, message.end());
    if (tag % 8 != 2 || tag / 8 == 0 || tag / 8 > 3) return std::nullopt;
    const std::uint64_t stated = protozero::decode_varint(&at, message.end());
    const std::uint64_t size = std::min<std::uint64_t>(stated, message.end() - at);
    if (tag / 8 == number) return std::string_view(at, size);
    at += size;
  }
  return std::nullopt;
}

bool has_lengths(std::string_view bytes) {
  return bytes.size() > 4 && bytes[0] != '\n' && bytes[0] != '\x12' && bytes[4] == '\n';
}

}  // namespace

void Observations::read(std::string_view message, const Dictionary& dictionary) {
  stack = link = 0;
  attributes.clear();
  values.clear();
  times.clear();
  for (Message<SampleField> in(message); in.next();) {
    const SampleField field = in.field();
    if ((field == SampleField::link && in.has_bytes()) ||
        (field == SampleField::values && !in.has_bytes() && !attributes.empty()))
      refuse_earlier_layout("a sample's fields have other types");
    if (field == SampleField::stack) stack = in.number();
    if (field == SampleField::link) link = in.number();
    if (field == SampleField::attribute_indices)
      in.numbers([&](std::uint64_t index) { attributes.push_back(index); });
    if (field == SampleField::values)
      in.numbers([&](std::uint64_t value) { values.push_back(static_cast<std::int64_t>(value)); });
    if (field == SampleField::timestamps)
      in.fixed_numbers([&](std::uint64_t time) {
        times.push_back(static_cast<Time>(std::min<std::uint64_t>(time, INT64_MAX)));
      });
  }
  if (size() == 0) refuse_earlier_layout("a sample has neither values nor timestamps");
  if (!values.empty() && !times.empty() && values.size() != times.size())
    throw Unreadable("is damaged: a sample has not as many values as timestamps");
  // Until 1.9 the values had the number that the attributes have now.
  if (!values.empty() || attributes.size() != times.size()) return;
  if (!std::ranges::all_of(attributes,
                           [&](std::uint64_t index) { return dictionary.may_describe_sample(index); }) ||
      std::set(attributes.begin(), attributes.end()).size() < attributes.size())
    refuse_earlier_layout("a sample has values in the place of its attributes");
}

Document::Document(std::string_view bytes, Symbols& symbols, AddressFrames& addresses)
    : dictionary(dictionary_in(bytes), symbols, addresses) {
  for (const std::string_view message : all_of(bytes, DataField::resource_profiles)) {
    Labels labels;
    for (const std::string_view resource : all_of(message, ResourceProfilesField::resource)) {
      for (const std::string_view attribute : all_of(resource, ResourceField::attribute))
        dictionary.add_key_value(attribute, labels);
    }
    for (const std::string_view scope : all_of(message, ResourceProfilesField::scope_profiles))
      read_scope(scope, labels, *this);
  }
}

std::vector<std::string_view> split_messages(std::string_view bytes) {
  std::vector<std::string_view> messages;
  if (has_lengths(bytes)) {
    for (; !bytes.empty(); bytes.remove_prefix(4 + messages.back().size())) {
      const std::uint32_t size =
          bytes.size() < 4
              ? 0
              : boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(bytes.data()));
      if (bytes.size() < 4 || size > bytes.size() - 4) throw protozero::end_of_buffer_exception();
      messages.push_back(bytes.substr(4, size));
    }
    return messages;
  }
  // Files that were joined with cat have a dictionary each, before or after their profiles.
  const char* start = bytes.data();
  const char* end = start;
  bool has_dictionary = false;
  for (Message<DataField> in(bytes); in.next();) {
    const bool is_dictionary = in.field() == DataField::dictionary;
    if (has_dictionary && (is_dictionary || *start == '\n')) {
      messages.emplace_back(std::exchange(start, end), end);
      has_dictionary = false;
    }
    has_dictionary = has_dictionary || is_dictionary;
    end = in.bytes().end();
  }
  messages.emplace_back(start, end);
  return messages;
}

bool starts_as_protobuf(std::string_view start) {
  try {
    std::optional<std::string_view> message = has_lengths(start) ? start.substr(4) : start;
    for (const std::uint32_t number : {1, 2, 2})
      message = message ? first_field(*message, number) : std::nullopt;
    if (!message || message->size() < 4) return false;
    // Other signals have other fields there. In 1.3 a profile started with an id of 16 bytes, and then a
    // time.
    const std::optional<std::string_view> type =
        message->starts_with('\n') ? first_field(*message, 1) : std::nullopt;
    if (type && type->size() == 16) return message->substr(18).starts_with('\x11');
    return type ? type->size() <= 12 &&
                      (type->empty() || type->starts_with('\x08') || type->starts_with('\x10'))
                : message->starts_with('\x12') && (*message)[2] == '\x08';
  } catch (const protozero::exception&) {
    return false;
  }
}

}  // namespace stackpipe::otlp
