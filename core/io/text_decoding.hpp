#pragma once

#include <memory>

#include "core/io/byte_source.hpp"

namespace stackpipe {

/// Gives text as UTF-8, with a line feed in each line end and without byte order marks or colour codes.
/// UTF-16 and UTF-32 are known by their BOM. Returns `source` itself if its start needs no change.
std::unique_ptr<Lookahead> decode_text(std::unique_ptr<Lookahead> source);

}  // namespace stackpipe
