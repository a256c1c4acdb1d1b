#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {

/// A JSON Schema (draft 7) of pipeline files with the registry's components. It knows the shape of each
/// value; what needs more, such as a pattern's syntax or an id's use, is left to `stackpipe check`.
std::string pipeline_schema(const Registry& registry);

}  // namespace stackpipe
