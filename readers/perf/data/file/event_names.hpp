#pragma once

#include <string>

#include "readers/perf/data/file/format.hpp"

namespace stackpipe::perf_data {

/// What perf calls an event whose name was not recorded, as in a recording that was killed.
std::string event_name_for(const Attributes& attributes);

}  // namespace stackpipe::perf_data
