#pragma once

#include "writers/shared/source_files.hpp"
#include "writers/top/cells.hpp"
#include "writers/top/functions.hpp"

namespace stackpipe::top {

/// Adds the callers and callees of the functions in `rows`, which have details: as columns for JSON, and as
/// further tables for people. `weights` is nothing without a baseline.
void add_neighbours(const std::vector<const Function*>& rows, const FunctionTotals& totals,
                    const CellFormat& format, std::optional<Runs::Weights> weights, Table& table);

/// The same for their lines, with the source text where it is found.
void add_listings(const std::vector<const Function*>& rows, SourceFiles& sources, const CellFormat& format,
                  Table& table);

}  // namespace stackpipe::top
