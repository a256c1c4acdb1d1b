#include "core/io/input.hpp"

#include <fcntl.h>

#include <algorithm>
#include <atomic>

#include "core/io/decompression.hpp"
#include "core/io/file.hpp"
#include "core/io/text_decoding.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {

class Input::Stored final : public ByteSource {
 public:
  explicit Stored(File file) : file_(std::move(file)), size_at_start_(file_.size()) {
    // A larger pipe means fewer turns between its writer and us. Failure costs only speed.
    if (!size_at_start_) ::fcntl(file_.descriptor(), F_SETPIPE_SZ, 1 << 20);
  }

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t got = file_.read(buffer, size);
    position_ += got;
    if (got == 0 && file_.size() < size_at_start_) {
      throw RunError(printable(file_.name()) + " got shorter while it was read");
    }
    return got;
  }

  void advance(std::uint64_t size) { file_.seek(position_ += size); }
  [[nodiscard]] bool is_cut() const override { return false; }
  [[nodiscard]] std::uint64_t position() const { return position_; }

 private:
  File file_;
  std::optional<std::uint64_t> size_at_start_;
  std::atomic<std::uint64_t> position_ = 0;
};

Input::Input(const std::string& path) {
  File file = path == "-" ? File::standard_input() : File::open(path, O_RDONLY);
  name_ = file.name();
  auto stored = std::make_unique<Stored>(std::move(file));
  stored_ = stored.get();
  text_ = std::make_unique<Lookahead>(std::move(stored));
  const Lookahead* const untouched = text_.get();
  text_ = decode_text(decompress(std::move(text_), name_));
  is_plain_ = text_.get() == untouched;
}

std::uint64_t Input::stored_bytes_read() const { return stored_->position(); }

void Input::skip_text(std::uint64_t size) {
  std::string discarded(1 << 16, '\0');
  while (size > 0) {
    if (is_plain_ && text_->held() == 0) return stored_->advance(size);
    const std::size_t got = text_->read(discarded.data(), std::min<std::uint64_t>(size, discarded.size()));
    if (got == 0) throw RunError(printable(name_) + " ends too soon");
    size -= got;
  }
}

}  // namespace stackpipe
