// Formats that are declared in YAML, by a pattern for each kind of line.
#pragma once

#include "core/component/registry.hpp"

namespace stackpipe::declared {

FormatLanguage language();

/// Returns the YAML definitions of the formats that ship with stackpipe.
std::vector<std::string_view> shipped_formats();

/// Calls `print` with each line of `input`, how the line was classified, and each resulting stack.
void trace_lines(const Options& definition, ByteSource& input,
                 const std::function<void(std::string_view)>& print);

ReaderType make_reader(const Options& definition);

}  // namespace stackpipe::declared
