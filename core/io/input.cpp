#include "core/io/input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/files/change_watch.hpp"
#include "core/files/paths.hpp"
#include "core/io/compression.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {

class Input::Stored final : public ByteSource {
 public:
  Stored(File file, bool is_shared) : file_(std::move(file)), watch_(file_) {
    // A larger pipe means fewer turns between its writer and us. Failure costs only speed.
    if (!watch_.is_regular()) ::fcntl(file_.descriptor(), F_SETPIPE_SZ, 1 << 20);
    // Standard input may be a file of which a script has read the first part.
    if (is_shared && watch_.is_regular())
      start_ = static_cast<std::uint64_t>(::lseek(file_.descriptor(), 0, SEEK_CUR));
  }

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t got = file_.read(buffer, size);
    watch_.note(start_ + position_, {buffer, got});
    position_ += got;
    if (got == 0) check_unchanged();
    return got;
  }

  void advance(std::uint64_t size) { file_.seek(start_ + (position_ += size)); }

  /// Checks only once, because changes made after the end has been read do no harm.
  void check_unchanged() {
    if (!std::exchange(is_checked_, true)) watch_.check();
  }
  [[nodiscard]] const File* whole_regular_file() const {
    return watch_.is_regular() && start_ == 0 ? &file_ : nullptr;
  }
  [[nodiscard]] bool has_grown() const { return watch_.has_grown(); }
  [[nodiscard]] bool is_cut() const override { return false; }
  [[nodiscard]] std::uint64_t position() const { return position_; }

 private:
  File file_;
  ChangeWatch watch_;
  bool is_checked_ = false;
  std::uint64_t start_ = 0;
  std::atomic<std::uint64_t> position_ = 0;
};

Input::Input(const std::string& path, std::string temp_dir, std::optional<std::string_view> bytes)
    : path_(path), temp_dir_(std::move(temp_dir)), is_in_memory_(bytes.has_value()) {
  File file = bytes         ? File::in_memory(path == "-" ? "the input" : path, *bytes)
              : path == "-" ? File::standard_input()
                            : File::open(path, O_RDONLY);
  name_ = file.name();
  auto stored = std::make_unique<Stored>(std::move(file), path == "-");
  stored_ = stored.get();
  text_ = std::make_unique<Lookahead>(std::move(stored));
  untouched_ = text_.get();
}

Lookahead& Input::bytes() {
  if (!std::exchange(is_decompressed_, true)) text_ = decompress(std::move(text_), name_);
  return *text_;
}

const File& Input::seekable() {
  if (copy_) return *copy_;
  if (const File* file = stored_->whole_regular_file(); &bytes() == untouched_ && file != nullptr)
    return *file;
  // The copy has no name, so that it disappears however the process ends.
  File& copy = copy_.emplace(File::temporary(temp_dir_));
  std::string block(1 << 18, '\0');
  while (const std::size_t size = text_->read(block.data(), block.size())) copy.write({block.data(), size});
  return copy;
}

std::string Input::plain_file() {
  if (&bytes() != untouched_ || is_in_memory_ || path_ == "-" || is_special_file(path_) ||
      descriptor_named_by(path_))
    return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(seekable().descriptor());
  return resolve_path(path_);
}

void Input::convert(const std::string& program, bool is_fed, const MakeConverter& make) {
  if (is_fed) static_cast<void>(bytes());
  is_decompressed_ = true;
  std::unique_ptr<Converter> converter = make(std::move(text_));
  converter_ = converter.get();
  text_ = std::make_unique<Lookahead>(std::move(converter));
  name_ = path_ == "-" && !is_fed ? "the output of " + program : name_ + " through " + program;
}

Lookahead& Input::text() {
  static_cast<void>(bytes());
  if (!std::exchange(keeps_bytes_, true)) text_ = decode_text(std::move(text_));
  return *text_;
}

void Input::check_unchanged() { stored_->check_unchanged(); }

std::optional<std::int64_t> Input::written_at() const {
  const File* const file = is_in_memory_ ? nullptr : stored_->whole_regular_file();
  return file != nullptr ? std::optional(file->status().modified_at) : std::nullopt;
}

bool Input::has_grown() const { return stored_->has_grown(); }

std::string Input::warning() const { return converter_ != nullptr ? converter_->warning() : ""; }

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
  if (input.text().is_cut()) throw RunError(printable(input.name()) + " is cut off");
  return text;
}

}  // namespace stackpipe
