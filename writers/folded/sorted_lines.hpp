#pragma once

#include <functional>
#include <string>

#include "core/io/output.hpp"
#include "writers/shared/merged_stacks.hpp"

namespace stackpipe::folded_output {

/// Appends what follows a path's frames on its line. It is called from several threads at once.
using AppendCounts = std::function<void(PathId path, std::string& line)>;

/// Writes a line for each path that has a value of its own, in the order of the stacks' bytes. Subtrees are
/// sorted and spelled out on up to `jobs` threads.
void write_sorted_lines(const MergedStacks& merged, const StackNames& names,
                        const AppendCounts& append_counts, unsigned jobs, Output& out);

}  // namespace stackpipe::folded_output
