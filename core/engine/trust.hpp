// What a pipeline that someone else wrote may do.
#pragma once

#include "core/engine/settings.hpp"

namespace stackpipe {

/// Throws a PlacedError at the first component that would run a program, unless the user has allowed that.
void refuse_programs(const Pipeline& pipeline, const RunSettings& settings);

/// Throws a PlacedError at the first option or flag that names a path outside a confined run's folders.
void confine_paths(const Pipeline& pipeline, const RunSettings& settings);

/// The same for the files that globs and folders turned out to hold.
void confine_inputs(const Pipeline& pipeline, const std::vector<PlannedInput>& inputs);

/// Warns of each file outside the working directory that a run is about to replace on a pipeline file's word.
void warn_of_replaced_files(const Pipeline& pipeline, const RunSettings& settings, Notes& notes);

}  // namespace stackpipe
