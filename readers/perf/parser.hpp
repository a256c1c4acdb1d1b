#pragma once

#include <memory>
#include <string>

#include "core/component/reader.hpp"
#include "readers/perf/layout.hpp"

namespace stackpipe::perf {

/// What is settled about a file before it is parsed.
struct Dialect {
  Layout layout;
  std::string event;              ///< The one to read.
  bool event_is_plain = false;    ///< It stands for that event with any modifiers.
  bool sums_periods = false;      ///< There is a second metric, of the printed periods.
  bool periods_are_time = false;  ///< A sample lasts its printed period, and not `period`.
  Time period = 0;

  [[nodiscard]] bool selects(std::string_view printed_event) const;
};

std::unique_ptr<RecordParser> make_parser(const Dialect& dialect, Symbols& symbols);

}  // namespace stackpipe::perf
