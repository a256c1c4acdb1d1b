#include "core/model/origin.hpp"

#include <fmt/chrono.h>

namespace stackpipe {

std::string date_of(Time time) { return time <= 0 ? "" : fmt::format("{:%F}", fmt::gmtime(time / billion)); }

}  // namespace stackpipe
