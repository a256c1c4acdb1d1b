#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {

/// Returns a commented pipeline to start from. With an `input`, it is tailored to the start of that file.
std::string starter_pipeline(const std::string& input, const Registry& registry);

}  // namespace stackpipe
