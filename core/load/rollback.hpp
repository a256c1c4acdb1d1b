#pragma once

#include <functional>

#include "core/load/collection.hpp"
#include "core/load/load.hpp"

namespace stackpipe {

/// Calls `read` for the collection's current input. If that fails and the input may be left out, the
/// collection is put back as it was, but for unused symbols, and the input is listed as unreadable.
///
/// With `is_parsed`, `read` cannot fail once it has stored a sample, so samples need not be held back.
void read_or_leave_out(const LoadPlan& plan, Collection& collection, bool is_parsed,
                       const std::function<void()>& read);

}  // namespace stackpipe
