#pragma once

#include <span>

#include "core/component/writer.hpp"

namespace stackpipe {

/// A metric as a sample type of pprof or OTLP, whose values are integers.
struct IntegerColumn {
  std::size_t metric;
  std::string name;
  std::string unit;
  std::int64_t scale;
  Int128 carried = 0;  ///< Billionths lost to rounding so far, so that the total stays right.

  /// `format` names the output in messages.
  std::int64_t whole_value(Value value, const WriterContext& context, std::string_view format);
};

/// A count of records gets no column, because pprof merges only profiles whose types agree.
std::vector<IntegerColumn> integer_columns(const WriterContext& context);

/// The period that some sources share. A period type that the input states is kept, because pprof
/// merges only profiles whose period types agree.
PeriodType period_type_of(const WriterContext& context, std::vector<Source> sources,
                          std::span<const IntegerColumn> columns);

}  // namespace stackpipe
