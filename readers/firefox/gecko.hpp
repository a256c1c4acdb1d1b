// Gecko's raw format, which Firefox itself writes. It stores each table as rows, and nests a profile for each
// sub-process.
#pragma once

#include "readers/firefox/document.hpp"

namespace stackpipe::firefox {

/// Converts a raw profile to a validated document, in which each thread has its own tables. Accepts the
/// members in any order, and throws a RunError with the place of any damage.
Document parse_gecko(std::string_view text, const std::string& name, const Limits& limits);

}  // namespace stackpipe::firefox
