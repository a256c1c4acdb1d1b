#include "core/io/compression.hpp"

#include <zlib.h>
#include <zstd.h>

#include <array>

#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

using Block = std::array<char, 1 << 16>;

class Plain final : public Compressor {
 public:
  void write(std::string_view bytes, bool /*is_last*/, const ByteSink& sink) override { sink(bytes); }
};

class Gzip final : public Compressor {
 public:
  Gzip() {
    constexpr int gzip_wrapper = 16;
    constexpr int memory_level = 8;
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + gzip_wrapper, memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() override { deflateEnd(&stream_); }

  void write(std::string_view bytes, bool is_last, const ByteSink& sink) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(block_.data());
      stream_.avail_out = static_cast<uInt>(block_.size());
      if (deflate(&stream_, is_last ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_ERROR) throw RunError("gzip failed");
      sink({block_.data(), block_.size() - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

 private:
  z_stream stream_{};
  Block block_{};
};

class Zstd final : public Compressor {
 public:
  Zstd() {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  void write(std::string_view bytes, bool is_last, const ByteSink& sink) override {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (bool done = false; !done;) {
      ZSTD_outBuffer out{block_.data(), block_.size(), 0};
      const std::size_t left =
          ZSTD_compressStream2(context_.get(), &out, &in, is_last ? ZSTD_e_end : ZSTD_e_continue);
      if (ZSTD_isError(left) != 0) throw RunError(std::string("zstd failed: ") + ZSTD_getErrorName(left));
      sink({block_.data(), out.pos});
      done = is_last ? left == 0 : in.pos == in.size;
    }
  }

 private:
  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  Block block_{};
};

}  // namespace

std::unique_ptr<Compressor> compressor_for(std::string_view path) {
  const std::string ending = to_lower(path.substr(without_compression_ending(path).size()));
  if (ending == ".gz") return std::make_unique<Gzip>();
  if (ending == ".zst") return std::make_unique<Zstd>();
  return std::make_unique<Plain>();
}

std::string_view without_compression_ending(std::string_view path) {
  const std::string lower = to_lower(path);
  return lower.ends_with(".gz") || lower.ends_with(".zst") ? path.substr(0, path.rfind('.')) : path;
}

}  // namespace stackpipe
