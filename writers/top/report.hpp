#pragma once

#include "core/component/writer.hpp"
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
Ranking rank_functions(const FunctionTotals& totals, const WriterContext& context);

}  // namespace stackpipe::top
