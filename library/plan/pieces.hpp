// A run's reading as pieces that other processes or machines can take, in JSON Lines.
#pragma once

#include "library/plan/plan.hpp"

namespace stackpipe {

/// A first line with the pipeline for the workers, and one for each file, or for each range of one that is
/// larger than `piece_size`. Throws a UsageError with the reason if the run cannot be shared out.
std::string split_into_pieces(const Pipeline& pipeline, RunSettings settings, const Registry& registry,
                              std::uint64_t piece_size);

/// Some of those lines, or lines that name the partial results that were made of them.
std::vector<PlannedInput> read_pieces(const std::string& path, const Pipeline& pipeline);

}  // namespace stackpipe
