// Formats that are declared in YAML, by a pattern for each kind of line.
#pragma once

#include "core/component/registry.hpp"

namespace stackpipe::declared {

FormatLanguage language();

/// Adds the formats that ship with stackpipe. The registry must have the language already.
void add_shipped_formats(Registry& registry);

/// Calls `print` with each line of `input`, how the line was classified, and each resulting stack.
void trace_lines(const Options& definition, ByteSource& input,
                 const std::function<void(std::string_view)>& print);

ReaderType make_reader(const Options& definition);

}  // namespace stackpipe::declared
