#pragma once

#include <string>

#include "readers/firefox/document.hpp"

namespace stackpipe::firefox {

/// Throws a RunError that names the item, unless the version is known, each table's columns are equally long,
/// and each index has a row to point at. Afterwards each thread has `time`, and each stack a `stack_prefix`
/// that is below it or null.
void validate(Document& document, const std::string& name);

}  // namespace stackpipe::firefox
