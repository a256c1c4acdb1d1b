#pragma once

#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// Returns 16 hex digits that are equal for pipelines that treat samples alike, however they were written.
/// The hash covers the filters and non-default options, except paths and options of appearance. It ignores
/// which format is read, and writers that have no such options.
std::string hash_of(const Pipeline& pipeline, const Registry& installed);

/// For a reader that detects formats, returns the versions of the user's declared formats that it may pick.
std::string detectable_formats(const ReaderStep& reader, const Registry& registry);

}  // namespace stackpipe
