#include <iconv.h>

#include <cerrno>

#include "core/files/file.hpp"
#include "core/io/input.hpp"
#include "core/text/pattern.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t block_size = 1 << 16;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Rewrites a source block by block.
class Rewritten final : public ByteSource {
 public:
  /// Returns the new text, and takes what it used off `block`. If it uses nothing, the source counts as cut
  /// off.
  using Rewrite = std::function<std::string(std::string_view& block)>;

  Rewritten(std::unique_ptr<Lookahead> source, Rewrite rewrite)
      : source_(std::move(source)), rewrite_(std::move(rewrite)) {}

  std::size_t read(char* buffer, std::size_t size) override {
    while (given_ == text_.size()) {
      const std::string_view block = source_->peek(block_size);
      if (block.empty() || is_cut_) return 0;
      std::string_view unused = block;
      text_ = rewrite_(unused);
      given_ = 0;
      is_cut_ = unused.size() == block.size();
      source_->skip(block.size() - unused.size());
    }
    const std::size_t copied = text_.copy(buffer, size, given_);
    given_ += copied;
    return copied;
  }

  [[nodiscard]] bool is_cut() const override { return is_cut_ || source_->is_cut(); }

 private:
  std::unique_ptr<Lookahead> source_;
  Rewrite rewrite_;
  std::string text_;
  std::size_t given_ = 0;
  bool is_cut_ = false;
};

/// iconv takes the byte order from the BOM. A code unit that is not valid becomes U+FFFD.
Rewritten::Rewrite to_utf8_from(const char* encoding, std::size_t unit_size) {
  iconv_t opened = ::iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) throw_system_error("convert from", encoding);
  return [converter = std::shared_ptr<void>(opened, ::iconv_close), unit_size](std::string_view& block) {
    std::string text(2 * block.size(), '\0');
    char* in = const_cast<char*>(block.data());  // iconv does not write to it.
    char* out = text.data();
    std::size_t in_left = block.size();
    std::size_t out_left = text.size();
    const bool is_invalid =
        ::iconv(converter.get(), &in, &in_left, &out, &out_left) == npos && errno == EILSEQ;
    text.resize(text.size() - out_left);
    block.remove_prefix(block.size() - in_left + (is_invalid ? unit_size : 0));
    return is_invalid ? text + "\uFFFD" : text;
  };
}

/// Files that were joined have a BOM at each seam, and a terminal's colour codes would hide whole fields.
std::string without_marks(std::string_view& block) {
  static const Pattern marks("\uFEFF|\x1B\\[[0-9;]*m");
  const std::size_t last_line = block.size() < block_size ? npos : block.rfind('\n');
  const std::string_view lines = block.substr(0, last_line == npos ? npos : last_line + 1);
  block.remove_prefix(lines.size());
  return marks.replace_all(lines, "");
}

bool has_only_carriage_returns(std::string_view start) {
  // An editor may have added a last line feed, and the last carriage return may have its line feed in the
  // next block.
  if (!start.empty()) start.remove_suffix(1);
  return !contains(start, "\n") && contains(trim_right(start), "\r");
}

}  // namespace

std::unique_ptr<Lookahead> decode_text(std::unique_ptr<Lookahead> source) {
  const auto rewrite = [&](Rewritten::Rewrite step) {
    source = std::make_unique<Lookahead>(std::make_unique<Rewritten>(std::move(source), std::move(step)));
  };
  if (const std::string_view bom = source->peek(4); bom == "\xFF\xFE\0\0"sv || bom == "\0\0\xFE\xFF"sv) {
    rewrite(to_utf8_from("UTF-32", 4));
    rewrite(without_marks);
  } else if (bom.starts_with("\xFF\xFE") || bom.starts_with("\xFE\xFF")) {
    rewrite(to_utf8_from("UTF-16", 2));
    rewrite(without_marks);
  } else if (const std::string_view start = source->peek(block_size);
             start.starts_with(byte_order_mark) ||
             (!contains(start, "\0"sv) && (contains(start, byte_order_mark) || contains(start, "\x1B[")))) {
    rewrite(without_marks);
  }
  if (const std::string_view start = source->peek(block_size);
      has_only_carriage_returns(start) && !contains(start, "\0"sv))
    rewrite([](std::string_view& block) { return replaced(std::exchange(block, {}), "\r", "\n"); });
  return source;
}

}  // namespace stackpipe
