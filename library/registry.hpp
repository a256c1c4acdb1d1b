#pragma once

#include <stackpipe/plugin.h>

#include "core/component/registry.hpp"

namespace stackpipe {

/// The built-in components, and those of the plugins at these paths. `auto` knows them all.
Registry make_registry(const std::vector<std::string>& plugins = {},
                       const std::vector<const sp_plugin*>& linked = {});

}  // namespace stackpipe
