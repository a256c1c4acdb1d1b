#include "core/io/text_decoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <optional>

#include "core/io/file.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t block_size = 1 << 16;

struct Encoding {
  const char* name;
  std::string_view mark;
  std::size_t unit_size;
  std::size_t ascii_offset;  ///< Where in a code unit an ASCII character has its one byte that is not 0.
};

constexpr std::array<Encoding, 4> wide_encodings{{
    {"UTF-32LE", "\xFF\xFE\0\0"sv, 4, 0},
    {"UTF-32BE", "\0\0\xFE\xFF"sv, 4, 3},
    {"UTF-16LE", "\xFF\xFE"sv, 2, 0},
    {"UTF-16BE", "\xFE\xFF"sv, 2, 1},
}};

bool is_mostly_ascii_in(const Encoding& encoding, std::string_view start) {
  const std::size_t units = start.size() / encoding.unit_size;
  std::size_t ascii = 0;
  for (std::size_t i = 0; i < units; ++i) {
    const std::string_view unit = start.substr(i * encoding.unit_size, encoding.unit_size);
    const auto zeros = static_cast<std::size_t>(std::count(unit.begin(), unit.end(), '\0'));
    if (zeros + 1 == unit.size() && unit[encoding.ascii_offset] != '\0') ++ascii;
  }
  return units >= 2 && ascii * 4 >= units * 3;
}

std::optional<Encoding> take_wide_encoding(Lookahead& source) {
  const std::string_view start = source.peek(1024);
  for (const Encoding& encoding : wide_encodings) {
    if (start.starts_with(encoding.mark)) return encoding;
  }
  for (const Encoding& encoding : wide_encodings) {
    if (is_mostly_ascii_in(encoding, start)) return encoding;
  }
  return std::nullopt;
}

class WideText final : public ByteSource {
 public:
  WideText(std::unique_ptr<Lookahead> source, const Encoding& encoding)
      : source_(std::move(source)),
        unit_size_(encoding.unit_size),
        converter_(::iconv_open("UTF-8", encoding.name)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) throw_system_error("convert from", encoding.name);
  }
  WideText(const WideText&) = delete;
  WideText& operator=(const WideText&) = delete;
  ~WideText() override { ::iconv_close(converter_); }

  std::size_t read(char* buffer, std::size_t size) override {
    while (given_ == converted_.size()) {
      if (!convert_block()) return 0;
    }
    const std::size_t copied = converted_.copy(buffer, size, given_);
    given_ += copied;
    return copied;
  }

  [[nodiscard]] bool is_cut() const override { return ends_mid_character_ || source_->is_cut(); }

 private:
  bool convert_block() {
    const std::string_view block = source_->peek(block_size);
    if (block.empty()) return false;
    converted_.resize(2 * block.size());
    char* in = const_cast<char*>(block.data());  // iconv does not write to it.
    char* out = converted_.data();
    std::size_t in_left = block.size();
    std::size_t out_left = converted_.size();
    while (::iconv(converter_, &in, &in_left, &out, &out_left) == npos && errno == EILSEQ) {
      constexpr std::string_view replacement = "\xEF\xBF\xBD";
      out += replacement.copy(out, replacement.size());
      out_left -= replacement.size();
      in += unit_size_;
      in_left -= unit_size_;
    }
    ends_mid_character_ = in_left == block.size();
    source_->skip(ends_mid_character_ ? block.size() : block.size() - in_left);
    converted_.resize(converted_.size() - out_left);
    given_ = 0;
    return true;
  }

  std::unique_ptr<Lookahead> source_;
  std::size_t unit_size_;
  iconv_t converter_;
  std::string converted_;
  std::size_t given_ = 0;
  bool ends_mid_character_ = false;
};

class CarriageReturnsAsLineFeeds final : public ByteSource {
 public:
  explicit CarriageReturnsAsLineFeeds(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t got = source_->read(buffer, size);
    std::replace(buffer, buffer + got, '\r', '\n');
    return got;
  }

  [[nodiscard]] bool is_cut() const override { return source_->is_cut(); }

 private:
  std::unique_ptr<ByteSource> source_;
};

bool has_only_carriage_returns(std::string_view start) {
  // An editor may have added a last line feed, and the last carriage return may have its own yet to come.
  if (!start.empty()) start.remove_suffix(1);
  return !contains(start, "\n") && contains(trim_right(start), "\r") && !contains(start, "\0"sv);
}

}  // namespace

std::unique_ptr<Lookahead> decode_text(std::unique_ptr<Lookahead> source) {
  if (const auto encoding = take_wide_encoding(*source)) {
    source = std::make_unique<Lookahead>(std::make_unique<WideText>(std::move(source), *encoding));
  }
  while (source->peek(byte_order_mark.size()) == byte_order_mark) source->skip(byte_order_mark.size());
  if (has_only_carriage_returns(source->peek(block_size))) {
    source = std::make_unique<Lookahead>(std::make_unique<CarriageReturnsAsLineFeeds>(std::move(source)));
  }
  return source;
}

}  // namespace stackpipe
