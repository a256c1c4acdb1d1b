#pragma once

#include <cstdint>
#include <vector>

#include "symbolizer/elf_file.hpp"

namespace stackpipe {

/// One unit's parts of a `.dwp` package, as the sections of its own `.dwo` file. None if the package lacks
/// it. libdw reads packages only from version 0.191.
std::vector<ElfFile::Part> unit_in_package(const ElfFile& package, std::uint64_t unit_id);

}  // namespace stackpipe
