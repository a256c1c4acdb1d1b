#pragma once

#include <array>
#include <set>

#include "readers/otlp/schema.hpp"
#include "readers/shared/address_frames.hpp"

namespace stackpipe::otlp {

/// The tables that the profiles of one message share. It points into the message's bytes. Malformed data
/// throws an Unreadable or a protozero::exception.
class Dictionary {
 public:
  Dictionary(std::string_view bytes, Symbols& symbols, AddressFrames& addresses);

  [[nodiscard]] std::string_view text(std::uint64_t index) const {
    return entry(DictionaryField::string, index);
  }

  /// These add an attribute to `labels`. An array gives a label for each item, and a map one for each key.
  void add_attribute(std::uint64_t index, Labels& labels) const;
  void add_key_value(std::string_view message, Labels& labels) const;
  void add_link(std::uint64_t index, Labels& labels) const;

  /// False if there is no such attribute, or if it describes a mapping or a location.
  [[nodiscard]] bool may_describe_sample(std::uint64_t attribute) const;

  /// Sets `frames` to a stack's, outermost first.
  void find_stack(std::uint64_t index, std::vector<FrameId>& frames);

  bool is_own = false;  ///< stackpipe wrote the message, so its names need no shortening.

 private:
  [[nodiscard]] const std::vector<std::string_view>& table(DictionaryField field) const {
    return tables_.at(index_of(field));
  }
  [[nodiscard]] std::string_view entry(DictionaryField field, std::uint64_t index) const;
  void add_value(const std::string& key, std::string_view any, std::string_view unit, Labels& labels) const;
  [[nodiscard]] std::pair<std::string, std::string_view> key_and_value(std::string_view message) const;
  std::vector<FrameId> frames_at(std::string_view location);

  Symbols& symbols_;
  AddressFrames& addresses_;
  std::array<std::vector<std::string_view>, 8> tables_;
  std::set<std::uint64_t> attributes_of_code_;
  bool keeps_addresses_ = false;  ///< Set only if a location lacks symbols, as addresses multiply frames.
  std::vector<std::vector<FrameId>> locations_;
};

}  // namespace stackpipe::otlp
