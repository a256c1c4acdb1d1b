// Formats that are declared in YAML, by a pattern for each kind of line.
#pragma once

#include "core/component/registry.hpp"

namespace stackpipe::declared {

FormatLanguage language();

/// Those that ship with stackpipe, as YAML.
std::vector<std::string_view> shipped_formats();

/// Calls `print` with each line of `input`, how it was taken, and each stack that came of it.
void trace_lines(const Options& definition, ByteSource& input,
                 const std::function<void(std::string_view)>& print);

ReaderType make_reader(const Options& definition);

}  // namespace stackpipe::declared
