#pragma once

#include "core/component/writer.hpp"
#include "writers/shared/source_files.hpp"
#include "writers/top/cells.hpp"
#include "writers/top/functions.hpp"
#include "writers/top/table.hpp"

namespace stackpipe::top {

/// The costliest functions, or with a baseline those that changed most, and advice on reading them.
struct Ranking {
  Table table;
  std::vector<const Function*> rows;  ///< The function in each row.
};

/// Reads the options `limit`, `sort` and `by_thread`. If the totals keep details, only the functions with
/// details are listed.
Ranking rank_functions(FunctionTotals& totals, const WriterContext& context);

/// Throws a UsageError for `sort: per_call` if no calls have been counted.
void check_sort(const FunctionTotals& totals, const WriterContext& context);

/// Adds the callers and callees of the functions in `rows`, as columns for JSON and as further tables for
/// people. The functions must have details. `weights` is empty without a baseline.
void add_neighbours(const std::vector<const Function*>& rows, const FunctionTotals& totals,
                    const CellFormat& format, std::optional<Runs::Weights> weights, Table& table);

/// Adds each function's cost in each group of the option `by`, as `format` shows it. `width` is that of
/// `write_text`.
void add_groups(const std::vector<const Function*>& rows, const FunctionTotals& totals,
                const WriterContext& context, std::string_view format, std::size_t width, Table& table);

/// Adds the functions' costs by line in the same way, with the source text if it is found.
void add_listings(const std::vector<const Function*>& rows, SourceFiles& sources, const CellFormat& format,
                  Table& table);

}  // namespace stackpipe::top
