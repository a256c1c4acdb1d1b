#pragma once

#include <string>
#include <string_view>

#include "core/component/registry.hpp"

namespace stackpipe {

/// Lists every component with its summary, by kind.
std::string list_components(const Registry& registry);

/// Shows the options and example of each component called `name`. Throws a UsageError if there is none.
std::string explain_component(const Registry& registry, std::string_view name);

/// All components and presets, as a Markdown page.
std::string component_reference(const Registry& registry);

}  // namespace stackpipe
