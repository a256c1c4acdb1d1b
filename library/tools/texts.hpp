// The texts that the tools print about components and pipelines.
#pragma once

#include <string>
#include <string_view>

#include "core/component/registry.hpp"
#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// Lists every component with its summary, by kind.
std::string list_components(const Registry& registry);

/// Shows the options and example of each component called `name`. Throws a UsageError if there is none.
std::string explain_component(const Registry& registry, std::string_view name);

/// All components and presets, as a Markdown page.
std::string component_reference(const Registry& registry);

/// A JSON Schema (draft 7) of pipeline files with the registry's components. It knows the shape of each
/// value; what needs more, such as a pattern's syntax or an id's use, is left to `stackpipe check`.
std::string pipeline_schema(const Registry& registry);

/// Returns a commented pipeline to start from. With an `input`, it is tailored to the start of that file.
std::string starter_pipeline(const std::string& input, const Registry& registry);

/// Returns a line for each thing that a pipeline reads, writes, runs, takes from the environment or locks.
std::string describe_reach(const Pipeline& pipeline);

}  // namespace stackpipe
