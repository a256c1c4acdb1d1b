#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/memory/large_vector.hpp"

namespace stackpipe {

using ByteSink = std::function<void(std::string_view)>;

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Reads at most `size` bytes; 0 means the end.
  virtual std::size_t read(char* buffer, std::size_t size) = 0;

  /// Whether the bytes are known to be cut off, as in a truncated archive. Valid once all are read.
  [[nodiscard]] virtual bool is_cut() const = 0;

  /// Whether these bytes are a piece of an input that continues after them. Valid once all are read.
  [[nodiscard]] virtual bool goes_on() const { return false; }

  /// Reads `size` bytes, or fewer only at the end.
  std::size_t fill(char* buffer, std::size_t size);
};

/// Reads bytes in memory, without owning them.
class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : rest_(bytes) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t copied = rest_.copy(buffer, size);
    rest_.remove_prefix(copied);
    return copied;
  }
  [[nodiscard]] bool is_cut() const override { return false; }

 private:
  std::string_view rest_;
};

/// A source whose next bytes can be inspected before they are read.
class Lookahead final : public ByteSource {
 public:
  explicit Lookahead(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  /// Returns the next `size` bytes, or fewer only at the end. The view lasts until the next call.
  std::string_view peek(std::size_t size);

  /// Passes over bytes that `peek` has shown.
  void skip(std::size_t size) { start_ += size; }

  /// How many bytes have been taken from the source and not yet read.
  [[nodiscard]] std::size_t held() const { return held_.size() - start_; }

  std::size_t read(char* buffer, std::size_t size) override;
  [[nodiscard]] bool is_cut() const override { return source_->is_cut(); }

 private:
  std::unique_ptr<ByteSource> source_;
  LargeVector<char> held_;
  std::size_t start_ = 0;
  bool ended_ = false;
};

}  // namespace stackpipe
