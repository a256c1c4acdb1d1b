// Keeps any file's samples from being counted twice.
#pragma once

#include "library/plan/file_uses.hpp"

namespace stackpipe {

/// Removes the files that a folder or a pattern has turned up, and that this run writes or an earlier run
/// wrote from other inputs of the same reader. Throws a RunError if that leaves a reader nothing.
void leave_out_own_outputs(std::vector<PlannedInput>& inputs, const std::vector<WrittenFile>& outputs,
                           Notes& notes);

/// Each reader reads a file once, however often it is named or linked.
void leave_out_repeats(std::vector<PlannedInput>& inputs, Notes& notes);

/// Once all is read: throws a RunError for a file that a partial result holds, and another input too. Among
/// pieces, two readers may share a file, as they may on one machine.
void refuse_overlapping_partials(const Report& report, bool has_pieces);

}  // namespace stackpipe
