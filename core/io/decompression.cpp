#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/io/compression.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

using namespace std::string_view_literals;

/// Drives a codec over the members of an archive.
class Decompressor : public ByteSource {
 public:
  Decompressor(std::unique_ptr<Lookahead> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {}

  std::size_t read(char* buffer, std::size_t size) final {
    for (;;) {
      if (compressed_.empty()) {
        compressed_ = source_->peek(1 << 17);
        source_->skip(compressed_.size());
      }
      const bool input_ended = compressed_.empty();
      if (!in_member_) {
        // Tapes and some archivers pad the last member with zeros.
        compressed_.remove_prefix(std::min(compressed_.size(), compressed_.find_first_not_of('\0')));
        if (input_ended) return 0;
        if (compressed_.empty()) continue;
      }
      const Step step = decompress(compressed_, buffer, size);
      compressed_.remove_prefix(step.taken);
      in_member_ = !step.ends_member;
      if (step.given > 0 || input_ended) return step.given;
    }
  }

  [[nodiscard]] bool is_cut() const final { return in_member_ || source_->is_cut(); }

 protected:
  struct Step {
    std::size_t taken;
    std::size_t given;
    bool ends_member;
  };

  virtual Step decompress(std::string_view compressed, char* buffer, std::size_t size) = 0;

  [[noreturn]] void fail(std::string_view format, std::string_view cause) const {
    throw RunError(fmt::format("{}: the {} data is damaged: {}", printable(name_), format, cause));
  }

 private:
  std::unique_ptr<Lookahead> source_;
  std::string name_;
  std::string_view compressed_;
  bool in_member_ = false;
};

class Gunzip final : public Decompressor {
 public:
  Gunzip(std::unique_ptr<Lookahead> source, std::string name)
      : Decompressor(std::move(source), std::move(name)) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() override { inflateEnd(&stream_); }

 private:
  Step decompress(std::string_view compressed, char* buffer, std::size_t size) override {
    size = std::min<std::size_t>(size, 1 << 30);
    stream_.next_in = reinterpret_cast<const Bytef*>(compressed.data());
    stream_.avail_in = static_cast<uInt>(compressed.size());
    stream_.next_out = reinterpret_cast<Bytef*>(buffer);
    stream_.avail_out = static_cast<uInt>(size);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      fail("gzip", stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    const Step step{compressed.size() - stream_.avail_in, size - stream_.avail_out, status == Z_STREAM_END};
    if (step.ends_member) inflateReset(&stream_);
    return step;
  }

  z_stream stream_{};
};

class Unzstd final : public Decompressor {
 public:
  Unzstd(std::unique_ptr<Lookahead> source, std::string name)
      : Decompressor(std::move(source), std::move(name)) {
    if (!context_) throw std::bad_alloc();
    // Accept what `zstd --long=31` writes. Memory follows the window that the archive asks for.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

 private:
  Step decompress(std::string_view compressed, char* buffer, std::size_t size) override {
    ZSTD_inBuffer in{compressed.data(), compressed.size(), 0};
    ZSTD_outBuffer out{buffer, size, 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(status) != 0) fail("zstd", ZSTD_getErrorName(status));
    return {in.pos, out.pos, status == 0};
  }

  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

bool is_zstd(std::string_view start) {
  // pzstd starts with a skippable frame, which has one of sixteen magic numbers.
  const bool skippable =
      start.size() == 4 && (start[0] & 0xF0) == 0x50 && start.substr(1) == "\x2A\x4D\x18"sv;
  return skippable || start == "\x28\xB5\x2F\xFD"sv;
}

}  // namespace

std::unique_ptr<Lookahead> decompress(std::unique_ptr<Lookahead> source, const std::string& name) {
  // Double compression is common, as with a .pb.gz inside a compressed download.
  for (int layer = 0; layer < 2; ++layer) {
    if (source->peek(3) == "\x1F\x8B\x08"sv) {
      source = std::make_unique<Lookahead>(std::make_unique<Gunzip>(std::move(source), name));
    } else if (is_zstd(source->peek(4))) {
      source = std::make_unique<Lookahead>(std::make_unique<Unzstd>(std::move(source), name));
    }
  }
  return source;
}

}  // namespace stackpipe
