#include "core/io/input.hpp"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/io/child.hpp"
#include "core/io/decompression.hpp"
#include "core/io/file.hpp"
#include "core/io/output.hpp"
#include "core/io/paths.hpp"
#include "core/io/text_decoding.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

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

class Input::Piped final : public ByteSource {
 public:
  Piped(const ChildSetup& setup, std::unique_ptr<Lookahead> source)
      : source_(std::move(source)), is_feeding_(setup.is_fed), child_(setup) {}

  std::size_t read(char* buffer, std::size_t size) override {
    while (output_.empty() && !child_.is_done()) {
      if (is_feeding_ && input_.empty()) take_input();
      output_ = child_.exchange(input_);
    }
    const std::size_t copied = output_.copy(buffer, size);
    output_.remove_prefix(copied);
    return copied;
  }

  [[nodiscard]] bool is_cut() const override { return source_->is_cut(); }
  [[nodiscard]] const Child& child() const { return child_; }

 private:
  void take_input() {
    input_ = {block_.data(), source_->read(block_.data(), block_.size())};
    is_feeding_ = !input_.empty();
    if (!is_feeding_) child_.end_input();
  }

  std::unique_ptr<Lookahead> source_;
  bool is_feeding_;
  Child child_;
  std::string block_ = std::string(1 << 18, '\0');
  std::string_view input_;
  std::string_view output_;
};

Input::Input(const std::string& path) : path_(path) {
  File file = path == "-" ? File::standard_input() : File::open(path, O_RDONLY);
  name_ = file.name();
  auto stored = std::make_unique<Stored>(std::move(file));
  stored_ = stored.get();
  text_ = std::make_unique<Lookahead>(std::move(stored));
  untouched_ = text_.get();
}

Lookahead& Input::bytes() {
  if (!std::exchange(is_unpacked_, true)) text_ = decompress(std::move(text_), name_);
  return *text_;
}

std::string Input::plain_file(const std::string& ending) {
  if (&bytes() == untouched_ && path_ != "-" && !is_special_file(path_)) {
    std::string path = resolve_path(path_);
    if (path.ends_with(ending)) return path;
  }
  std::string path = copy_folder_.emplace().path("input" + ending);
  Output copy(path);
  std::string block(1 << 18, '\0');
  while (const std::size_t size = text_->read(block.data(), block.size()))
    copy << std::string_view(block.data(), size);
  copy.finish();
  copy.publish();
  return path;
}

void Input::pipe_through(const ChildSetup& setup) {
  if (setup.is_fed) static_cast<void>(bytes());
  is_unpacked_ = true;
  auto piped = std::make_unique<Piped>(setup, std::move(text_));
  piped_ = piped.get();
  text_ = std::make_unique<Lookahead>(std::move(piped));
  const std::string program(base_name(setup.command.front()));
  name_ = path_ == "-" && !setup.is_fed ? "the output of " + program : name_ + " through " + program;
}

Lookahead& Input::text() {
  static_cast<void>(bytes());
  if (!std::exchange(keeps_bytes_, true)) text_ = decode_text(std::move(text_));
  return *text_;
}

std::string Input::warning() const { return piped_ != nullptr ? piped_->child().warning() : ""; }

std::uint64_t Input::stored_bytes_read() const { return stored_->position(); }

void Input::skip_text(std::uint64_t size) {
  std::string discarded(1 << 16, '\0');
  while (size > 0) {
    if (is_plain() && text_->held() == 0) return stored_->advance(size);
    const std::size_t got = text_->read(discarded.data(), std::min<std::uint64_t>(size, discarded.size()));
    if (got == 0) throw RunError(printable(name_) + " ends too soon");
    size -= got;
  }
}

std::string read_text_file(const std::string& path) {
  constexpr std::size_t largest = 1 << 28;
  Input input(path);
  std::string text(input.text().peek(largest));
  if (text.size() == largest) throw RunError(printable(input.name()) + " is past the limit of 256 MiB");
  return text;
}

}  // namespace stackpipe
