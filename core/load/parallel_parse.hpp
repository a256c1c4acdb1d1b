#pragma once

#include <cstdint>
#include <functional>

#include "core/component/reader.hpp"

namespace stackpipe {

/// One chunk of input, parsed. Its line indexes count from its own start.
struct ParsedChunk {
  Batch batch;
  std::uint64_t lines = 0;
  std::uint64_t bytes = 0;
  bool is_last = false;
};

/// Parses all of `text` on `jobs` threads, this one among them. `commit` gets the chunks in their order and
/// one at a time, on any of the threads. An exception is rethrown here after all earlier chunks are
/// committed.
void parse_in_parallel(ByteSource& text, const RecordReader& reader, unsigned jobs, std::size_t chunk_size,
                       const Limits& limits, const std::function<void(const ParsedChunk&)>& commit);

}  // namespace stackpipe
