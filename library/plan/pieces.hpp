// Splits a run's reading into pieces for other processes or machines, listed in JSON Lines.
#pragma once

#include "library/plan/plan.hpp"

namespace stackpipe {

/// Returns a line with the workers' pipeline, then a line for each file, or for each range of a file over
/// `piece_size`. Throws a UsageError with the reason if the run cannot be shared out.
std::string split_into_pieces(const Pipeline& pipeline, RunSettings settings, const Registry& registry,
                              std::uint64_t piece_size);

/// Reads a file with some of those lines, or with lines that name the partial results made from them.
std::vector<PlannedInput> read_pieces(const std::string& path, const Pipeline& pipeline);

}  // namespace stackpipe
