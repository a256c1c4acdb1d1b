#pragma once

#include <array>
#include <protozero/pbf_builder.hpp>

#include "core/model/interned.hpp"
#include "core/model/profile_tables.hpp"
#include "readers/otlp/schema.hpp"

namespace stackpipe::otlp {

/// Encodes a message. A number that is 0 is left out, as protobuf has it.
template <typename Field>
class Encoded {
 public:
  Encoded& number(Field field, std::uint64_t value) {
    if (value != 0) builder().add_uint64(field, value);
    return *this;
  }

  Encoded& bytes(Field field, std::string_view value) {
    builder().add_bytes(field, value.data(), value.size());
    return *this;
  }

  template <typename Numbers>
  Encoded& packed(Field field, const Numbers& values) {
    builder().add_packed_uint64(field, values.begin(), values.end());
    return *this;
  }

  protozero::pbf_builder<Field> builder() { return protozero::pbf_builder<Field>(text); }

  std::string text;
};

/// The values of the attribute `key`. Several become an array.
using Attribute = std::pair<std::string, std::vector<std::string>>;

/// Encodes an attribute of a resource or a scope.
std::string key_value(const Attribute& attribute);

/// Numbers the entries of a ProfilesDictionary as they are first used.
class DictionaryBuilder {
 public:
  explicit DictionaryBuilder(const ProfileTables& profile) : profile_(profile) {}

  std::uint64_t text(std::string_view value);
  std::uint64_t attribute(const Attribute& attribute);
  /// The ids are in hex.
  std::uint64_t link(const std::string& trace_id, const std::string& span_id);
  std::uint64_t stack(StackId id);

  [[nodiscard]] std::string finish() const;

 private:
  std::uint64_t entry(DictionaryField table, std::string_view message) {
    return index_of(tables_.at(index_of(table)).intern(message));
  }
  std::uint64_t location(std::span<const FrameId> frames);

  const ProfileTables& profile_;
  /// Each starts with the empty text, which encodes the zero value that the format wants at index 0.
  std::array<InternedTexts<TextId>, 8> tables_;
  IdMap<StackId, std::uint64_t> stacks_;
  IdMap<FrameId, std::uint64_t> plain_locations_;  ///< Of the frames that nothing is inlined into.
};

}  // namespace stackpipe::otlp
