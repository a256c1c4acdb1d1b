#pragma once

#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// Prints the steps that lead to one of a pipeline's writers, in a form that is fit to pass on. Paths lose
/// their folders, values from the environment become references to it, and the commands of programs are left
/// out.
///
/// Returns nothing if a reader is not in the registry, as no pipeline file could name it.
std::optional<Recipe> recipe_for(const Pipeline& pipeline, const WriterStep& writer,
                                 const Registry& registry);

}  // namespace stackpipe
