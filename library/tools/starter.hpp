#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {

/// A commented pipeline to start from. With an `input`, it fits what the start of that file shows.
std::string starter_pipeline(const std::string& input, const Registry& registry);

}  // namespace stackpipe
