#pragma once

#include <functional>

#include "core/component/registry.hpp"

namespace stackpipe {

/// The built-in components, and those that `extend` adds. `auto` knows them all.
Registry make_registry(const std::function<void(Registry&)>& extend = {});

/// All of the stackpipe program. Returns its exit status.
int run_program(int argc, const char* const* argv, const std::function<void(Registry&)>& extend = {});

}  // namespace stackpipe
