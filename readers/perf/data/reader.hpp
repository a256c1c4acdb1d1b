#pragma once

#include <bit>
#include <string>
#include <vector>

#include "core/component/reader.hpp"

namespace stackpipe::perf_data {

/// The first bytes of a perf.data file in this machine's byte order.
inline constexpr std::string_view magic =
    std::endian::native == std::endian::little ? "PERFILE2" : "2ELIFREP";

/// Whether the start of a recording shows something that only `perf script` can decode.
bool needs_perf_script(std::string_view start);

/// The other files of the folder that `perf record --threads` wrote, if `path` is its file `data`.
std::vector<std::string> companions_of(const std::string& path);

OpenedInput open(const OpenRequest& request);

}  // namespace stackpipe::perf_data
