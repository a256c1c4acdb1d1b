#pragma once

#include "core/io/binary.hpp"
#include "core/load/collection.hpp"

namespace stackpipe {

/// Encodes all of a collection but its store. Workers may go on interning meanwhile.
///
/// This is part of the checkpoint's format, which users store: a change here needs a new version there.
void save_collection(const Collection& collection, Encoder& out);

/// Fills a new collection.
void load_collection(Decoder& in, std::uint64_t version, std::span<const Counter* const> counters,
                     Collection& collection);

}  // namespace stackpipe
