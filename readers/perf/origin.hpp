#pragma once

#include <span>
#include <string>

#include "core/component/reader.hpp"

namespace stackpipe::perf {

/// Returns the program that the command line of `perf record` started, or nothing if it started none.
std::string recorded_program(std::span<const std::string_view> command_line);

/// Reads the program and the date from the comments that `perf script --header` prints.
Origin origin_in_comments(const Lines& lines);

}  // namespace stackpipe::perf
