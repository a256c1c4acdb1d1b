#pragma once

#include "core/load/collection.hpp"
#include "readers/partial/version1.hpp"

namespace stackpipe::version1 {

/// Fills a new collection, except its store, from a checkpoint of release 0.1.0. That format is frozen.
void load_collection(Decoder& in, Counters counters, Collection& collection);

}  // namespace stackpipe::version1
