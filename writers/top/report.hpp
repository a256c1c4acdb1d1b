#pragma once

#include "core/component/writer.hpp"
#include "writers/top/functions.hpp"
#include "writers/top/table.hpp"

namespace stackpipe::top {

/// The worst functions, or against a baseline those that changed most, with what a reader should make of
/// them.
Table make_table(const FunctionTotals& totals, const WriterContext& context);

}  // namespace stackpipe::top
