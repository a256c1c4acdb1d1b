// Keeps any file's samples from being counted twice.
#pragma once

#include "library/plan/file_uses.hpp"

namespace stackpipe {

/// Removes files that this run writes, if a folder or a glob found them, and files that an earlier run wrote
/// from other inputs of the same reader. Throws a UsageError if that leaves a reader no input.
void leave_out_own_outputs(std::vector<PlannedInput>& inputs, const std::vector<WrittenFile>& outputs,
                           Notes& notes);

/// Each reader reads a file once, however often it is named or linked.
void leave_out_repeats(std::vector<PlannedInput>& inputs, Notes& notes);

/// After reading, throws a RunError if a file is in a partial result and in another input too. With
/// `has_pieces`, two readers may share a file, as they may in a run on one machine.
void refuse_overlapping_partials(const Report& report, bool has_pieces);

}  // namespace stackpipe
