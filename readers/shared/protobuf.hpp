#pragma once

#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <utility>

namespace stackpipe {

/// Reads a protobuf message's fields. Without assertions, protozero would misread a field of the wrong wire
/// type. Whatever is malformed throws a protozero::exception.
template <typename Field>
class Message {
 public:
  explicit Message(std::string_view bytes) : reader_(bytes.data(), bytes.size()) {}

  /// Advances to the next field, skipping the current one if it was not read.
  bool next() {
    if (std::exchange(is_unread_, true)) reader_.skip();
    return reader_.next();
  }

  [[nodiscard]] Field field() const { return static_cast<Field>(reader_.tag()); }
  [[nodiscard]] bool has_bytes() const {
    return reader_.wire_type() == protozero::pbf_wire_type::length_delimited;
  }

  std::uint64_t number() {
    expect(reader_.wire_type() == protozero::pbf_wire_type::varint);
    return reader_.get_uint64();
  }

  std::string_view bytes() {
    expect(has_bytes());
    const protozero::data_view view = reader_.get_view();
    return {view.data(), view.size()};
  }

  /// Calls `take` for each number of a repeated field, packed or not.
  template <typename Take>
  void numbers(Take take) {
    if (!has_bytes()) return take(number());
    const std::string_view packed = bytes();
    for (const char* at = packed.data(); at != packed.end();)
      take(protozero::decode_varint(&at, packed.end()));
  }

  /// Like `numbers`, for the types fixed64 and double.
  template <typename Take>
  void fixed_numbers(Take take) {
    if (!has_bytes()) {
      expect(reader_.wire_type() == protozero::pbf_wire_type::fixed64);
      return take(reader_.get_fixed64());
    }
    expect(true);
    for (const std::uint64_t number : reader_.get_packed_fixed64()) take(number);
  }

 private:
  void expect(bool is_right_type) {
    if (!is_right_type) throw protozero::unknown_pbf_wire_type_exception();
    is_unread_ = false;
  }

  protozero::pbf_reader reader_;
  bool is_unread_ = false;
};

/// The values of a message whose fields up to `Count` - 1 are all numbers, by their field numbers.
template <std::size_t Count>
struct Numbers {
  explicit Numbers(std::string_view bytes) {
    for (Message<std::size_t> message(bytes); message.next();) {
      if (message.field() < Count) values[message.field()] = message.number();
    }
  }

  template <typename Field>
  std::uint64_t operator[](Field field) const {
    return values[static_cast<std::size_t>(field)];
  }

  std::array<std::uint64_t, Count> values{};
};

}  // namespace stackpipe
