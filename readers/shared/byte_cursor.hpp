#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "core/component/reader.hpp"
#include "core/files/file.hpp"

namespace stackpipe {

/// Reads binary fields in native byte order. Reading past the end throws a CorruptInput.
class ByteCursor {
 public:
  /// `subject` and `offset` say what the bytes are, and where in the input they start.
  ByteCursor(std::string_view bytes, const char* subject, std::uint64_t offset)
      : rest_(bytes), subject_(subject), offset_(offset) {}

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) [[unlikely]]
      fail("is too short for its fields");
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view take_array(std::uint64_t count, std::size_t item_size) {
    return take(count > rest_.size() ? count : count * item_size);
  }

  ByteCursor take_part(std::uint64_t size) { return {take(size), subject_, offset_}; }

  template <typename Number>
  Number read() {
    Number number;
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  }
  std::uint16_t u16() { return read<std::uint16_t>(); }
  std::uint32_t u32() { return read<std::uint32_t>(); }
  std::uint64_t u64() { return read<std::uint64_t>(); }

  /// The text up to a NUL in the next `size` bytes.
  std::string_view padded_text(std::uint64_t size) {
    const std::string_view padded = take(size);
    return padded.substr(0, padded.find('\0'));
  }
  std::string_view last_text() { return padded_text(rest_.size()); }

  [[nodiscard]] std::string_view rest() const { return rest_; }

  [[noreturn]] void fail(std::string_view complaint) const {
    throw CorruptInput(offset_, std::string(subject_) + ' ' + std::string(complaint));
  }

 private:
  std::string_view rest_;
  const char* subject_;
  std::uint64_t offset_;
};

/// Reads a range of a file. The result is shorter than `size` if the file ends first.
inline std::string read_range(const File& file, std::uint64_t offset, std::uint64_t size) {
  const std::uint64_t end = file.size().value_or(0);
  std::string bytes(offset < end ? std::min(size, end - offset) : 0, '\0');
  if (!bytes.empty()) file.read_at(offset, bytes.data(), bytes.size());
  return bytes;
}

}  // namespace stackpipe
