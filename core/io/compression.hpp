#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/io/byte_source.hpp"

namespace stackpipe {

/// Hands bytes on, compressed or as they are.
class Compressor {
 public:
  virtual ~Compressor() = default;
  virtual void write(std::string_view bytes, bool is_last, const ByteSink& sink) = 0;
};

/// Picks gzip for a path that ends in `.gz`, zstd for `.zst`, and otherwise no compression.
std::unique_ptr<Compressor> compressor_for(std::string_view path);

/// Returns `path` without a final `.gz` or `.zst`.
std::string_view without_compression_ending(std::string_view path);

/// Decompresses gzip or zstd, detected by content, with any number of members. A cut-off archive gives what
/// it holds and then `is_cut()`. Returns `source` itself if it is not compressed. `name` is for messages.
std::unique_ptr<Lookahead> decompress(std::unique_ptr<Lookahead> source, const std::string& name);

}  // namespace stackpipe
