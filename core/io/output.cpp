#include "core/io/output.hpp"

#include <fmt/format.h>

#include "core/files/paths.hpp"
#include "core/files/pending_file.hpp"
#include "core/io/compression.hpp"

namespace stackpipe {

Output::Output(const std::string& path, bool may_close)
    : file_(std::make_unique<PendingFile>(path)),
      sink_([this](std::string_view bytes) { file_->file().write(bytes); }),
      compressor_(compressor_for(path)),
      is_stream_(is_standard_output(path) || descriptor_named_by(path)),
      may_close_(may_close) {}

Output::Output(ByteSink sink, const std::string& path)
    : sink_(std::move(sink)), compressor_(compressor_for(path)) {}

Output::~Output() = default;

Output& Output::operator<<(std::int64_t number) {
  const fmt::format_int digits(number);
  return *this << std::string_view(digits.data(), digits.size());
}

Output& Output::write_across_blocks(std::string_view text) {
  while (!text.empty()) {
    const std::size_t copied = text.copy(buffer_.data() + used_, buffer_.size() - used_);
    used_ += copied;
    text.remove_prefix(copied);
    constexpr std::size_t block_size = 1 << 18;
    if (used_ == buffer_.size()) used_ < block_size ? buffer_.resize(block_size) : flush(false);
  }
  return *this;
}

void Output::flush(bool is_last) {
  try {
    if (!is_closed_) compressor_->write({buffer_.data(), used_}, is_last, sink_);
  } catch (const ClosedPipe&) {
    if (!may_close_) throw;
    is_closed_ = true;
  }
  flushed_ += used_;
  used_ = 0;
}

void Output::finish() { flush(true); }

void Output::add_to(Publication& publication) const {
  if (file_) file_->add_to(publication);
}

std::size_t Output::terminal_columns() const {
  return file_ ? terminal_columns_of(file_->file().descriptor()) : 0;
}

std::uint64_t Output::size() const { return is_stream_ ? flushed_ : file_->file().size().value_or(flushed_); }

void write_whole_file(const std::string& path, std::string_view content) {
  Output out(path);
  (out << content).finish();
  Publication publication;
  out.add_to(publication);
  publication.commit();
}

}  // namespace stackpipe
