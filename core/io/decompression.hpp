#pragma once

#include <memory>
#include <string>

#include "core/io/byte_source.hpp"

namespace stackpipe {

/// Decompresses gzip or zstd, detected by content, with any number of members. A cut-off archive gives what
/// it holds and then `is_cut()`. Returns `source` itself if it is not compressed. `name` is for messages.
std::unique_ptr<Lookahead> decompress(std::unique_ptr<Lookahead> source, const std::string& name);

}  // namespace stackpipe
