#pragma once

#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// Sixteen hex digits, equal for pipelines that treat samples alike, however they were written. It covers the
/// filters, and the options that differ from their defaults, but for paths and those of mere looks. It leaves
/// out which format is read, and writers that have no such options.
std::string hash_of(const Pipeline& pipeline, const Registry& installed);

/// For a reader that picks another, the versions of the user's declared formats that it may pick.
std::string detectable_formats(const ReaderStep& reader, const Registry& registry);

}  // namespace stackpipe
