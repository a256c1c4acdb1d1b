#pragma once

#include <stackpipe/plugin.h>

#include "core/component/registry.hpp"

namespace stackpipe {

/// Returns the built-in components and those of the given plugins. `auto` can pick any of the readers.
Registry make_registry(const std::vector<std::string>& plugins = {},
                       const std::vector<const sp_plugin*>& linked = {});

}  // namespace stackpipe
