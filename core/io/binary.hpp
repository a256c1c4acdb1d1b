#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "core/text/numbers.hpp"

namespace stackpipe {

/// Encodes a spool or a checkpoint as varints (seven bits a byte) and length-prefixed texts.
class Encoder {
 public:
  [[gnu::always_inline]] void put_number(std::uint64_t number) { put_groups(number); }
  void put_wide(Uint128 number) {
    number >> 64 == 0 ? put_groups(static_cast<std::uint64_t>(number)) : put_groups(number);
  }

  /// Uses zigzag encoding, so that small numbers of either sign are short.
  void put_signed(std::int64_t number) {
    put_number(static_cast<std::uint64_t>(number) << 1 ^ static_cast<std::uint64_t>(number >> 63));
  }

  /// Writes the difference from `last`, and updates `last`. Differences wrap around, so none overflows.
  void put_change(std::uint64_t& last, std::uint64_t now) {
    put_signed(static_cast<std::int64_t>(now - std::exchange(last, now)));
  }

  void put_text(std::string_view text) {
    put_number(text.size());
    used_ += text.copy(room_for(text.size()), text.size());
  }

  [[nodiscard]] std::string_view bytes() const { return {buffer_.data(), used_}; }
  void clear() { used_ = 0; }

 private:
  template <typename Unsigned>
  [[gnu::always_inline]] void put_groups(Unsigned number) {
    char* const start = room_for(2 * sizeof number);
    char* at = start;
    for (; number >= 0x80; number >>= 7) *at++ = static_cast<char>(number | 0x80);
    *at++ = static_cast<char>(number);
    used_ += static_cast<std::size_t>(at - start);
  }

  /// Appending to a string would check for room at each byte.
  [[gnu::always_inline]] char* room_for(std::size_t size) {
    if (buffer_.size() - used_ < size) [[unlikely]]
      grow(size);
    return buffer_.data() + used_;
  }
  [[gnu::noinline]] void grow(std::size_t size) { buffer_.resize(used_ + used_ / 2 + size); }

  std::string buffer_;
  std::size_t used_ = 0;
};

class DamagedData : public RunError {
 public:
  DamagedData() : RunError("stored data is damaged") {}
};

/// Reads what an Encoder wrote, and never past its end.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes = {}) : rest_(bytes) {}

  [[gnu::always_inline]] std::uint64_t number() {
    // Most numbers take one byte.
    if (rest_.empty() || static_cast<unsigned char>(rest_.front()) >= 0x80) return groups<std::uint64_t>();
    const auto byte = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    return byte;
  }
  [[gnu::always_inline]] Uint128 wide() {
    return !rest_.empty() && static_cast<unsigned char>(rest_.front()) < 0x80 ? number() : groups<Uint128>();
  }

  std::int64_t signed_number() {
    const std::uint64_t zigzag = number();
    return static_cast<std::int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
  }

  std::uint64_t change(std::uint64_t& last) { return last += static_cast<std::uint64_t>(signed_number()); }

  std::uint64_t number_below(std::uint64_t limit) {
    const std::uint64_t read = number();
    if (read >= limit) fail();
    return read;
  }

  /// Reads the number of items that follow, each of which must take at least one byte.
  std::size_t count() {
    const std::uint64_t read = number();
    if (read > rest_.size()) fail();
    return read;
  }

  std::string_view text() {
    const std::size_t size = count();
    const std::string_view read = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return read;
  }

  [[nodiscard]] bool is_done() const { return rest_.empty(); }
  [[noreturn]] static void fail() { throw DamagedData(); }
  static void require(bool holds) {
    if (!holds) fail();
  }

 private:
  template <typename Unsigned>
  Unsigned groups() {
    Unsigned number = 0;
    const std::size_t longest = std::min(rest_.size(), (8 * sizeof(Unsigned) + 6) / 7);
    for (std::size_t at = 0; at < longest; ++at) {
      const auto byte = static_cast<unsigned char>(rest_[at]);
      number |= static_cast<Unsigned>(byte & 0x7FU) << 7 * at;
      if (byte >= 0x80) continue;
      rest_.remove_prefix(at + 1);
      return number;
    }
    fail();
  }

  std::string_view rest_;
};

}  // namespace stackpipe
