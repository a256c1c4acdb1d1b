#pragma once

#include "writers/shared/source_files.hpp"
#include "writers/top/cells.hpp"
#include "writers/top/functions.hpp"

namespace stackpipe::top {

/// Adds the callers and callees of the functions in `rows`, as columns for JSON and as further tables for
/// people. The functions must have details. `weights` is empty without a baseline.
void add_neighbours(const std::vector<const Function*>& rows, const FunctionTotals& totals,
                    const CellFormat& format, std::optional<Runs::Weights> weights, Table& table);

/// Adds the functions' costs by line in the same way, with the source text if it is found.
void add_listings(const std::vector<const Function*>& rows, SourceFiles& sources, const CellFormat& format,
                  Table& table);

}  // namespace stackpipe::top
