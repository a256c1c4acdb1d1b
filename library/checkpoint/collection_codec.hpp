#pragma once

#include "core/io/binary.hpp"
#include "core/load/collection.hpp"
#include "library/plan/plan.hpp"
#include "readers/partial/version1.hpp"

namespace stackpipe {

/// Encodes all of a collection but its store. Workers may go on interning meanwhile.
///
/// This is part of the checkpoint's format, which users store: a change here needs a new version there.
void save_collection(const Collection& collection, Encoder& out);

/// Fills a new collection.
void load_collection(Decoder& in, std::uint64_t version, std::span<const Counter* const> counters,
                     Collection& collection);

// Checks that a loaded checkpoint is consistent, which its checksum cannot show. Both checks throw
// DamagedData.

/// Checks everything except the store.
void check_collection(const Collection& collection, const Plan& plan);

/// Returns a check to be called for each stored sample.
SampleStore::Visit sample_check(const Collection& collection, const Plan& plan);

}  // namespace stackpipe

namespace stackpipe::version1 {

/// Fills a new collection, except its store, from a checkpoint of release 0.1.0. That format is frozen.
void load_collection(Decoder& in, Counters counters, Collection& collection);

}  // namespace stackpipe::version1
