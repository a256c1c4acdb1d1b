#pragma once

#include "core/component/writer.hpp"
#include "writers/top/functions.hpp"
#include "writers/top/table.hpp"

namespace stackpipe::top {

/// The worst functions, or against a baseline those that changed most, with what a reader should make of
/// them.
struct Ranking {
  Table table;
  std::vector<const Function*> rows;  ///< The function in each row.
};

/// It reads the options `limit`, `sort` and `by_thread`. If the totals have details, only those
/// functions are listed.
Ranking rank_functions(const FunctionTotals& totals, const WriterContext& context);

}  // namespace stackpipe::top
