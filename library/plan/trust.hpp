// What a pipeline that someone else wrote may do.
#pragma once

#include <span>

#include "core/component/registry.hpp"
#include "library/plan/inputs.hpp"
#include "library/plan/settings.hpp"

namespace stackpipe {

/// Throws a PlacedError at the first component that would run a program, unless the user has allowed that.
void refuse_programs(const Pipeline& pipeline, const RunSettings& settings);

/// Throws a PlacedError at the first option or flag that names a path which it may not use. Inputs that a
/// pipeline file names are judged later, by their content.
void check_paths(const Pipeline& pipeline, const RunSettings& settings);

/// Like `check_paths`, for the files found in globs and folders. It also sets their `must_be_profile`.
void check_inputs(const Pipeline& pipeline, std::vector<PlannedInput>& inputs);

/// Throws unless a built-in reader detects an input that `must_be_profile`. Other readers do not count, as a
/// pipeline's own format could match any file.
void require_profile(const PlannedInput& input, Head& head, const ReaderStep& reader,
                     const Registry& registry);

/// Throws a PlacedError if there is a profile at `path` that stackpipe did not write.
void refuse_to_replace_recording(const std::string& path, const std::string& place,
                                 std::span<const PlannedInput> inputs, const Registry& registry);

}  // namespace stackpipe
