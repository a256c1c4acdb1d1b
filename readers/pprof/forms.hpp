#pragma once

#include "core/component/reader.hpp"

namespace stackpipe::pprof {

/// Whether `start` looks like the beginning of a pprof protobuf.
bool is_binary_profile(std::string_view start);
OpenedInput open_binary(const OpenRequest& request);

// For each text form, `marks_*` matches a line unique to the form, and `fits_*` matches its other lines.

bool marks_traces(std::string_view line);
bool fits_traces(std::string_view line);
OpenedInput open_traces(const OpenRequest& request);

bool marks_raw(std::string_view line);
bool fits_raw(std::string_view line);
OpenedInput open_raw(const OpenRequest& request);

bool marks_top(std::string_view line);
bool fits_top(std::string_view line);
OpenedInput open_top(const OpenRequest& request);

bool marks_debug(std::string_view line);
bool fits_debug(std::string_view line);
OpenedInput open_debug(const OpenRequest& request);

}  // namespace stackpipe::pprof
