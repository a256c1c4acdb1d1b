#pragma once

#include <memory>
#include <string>

#include "core/component/reader.hpp"
#include "readers/perf/layout.hpp"

namespace stackpipe::perf {

/// How many frames the kernel records and `perf script` prints, unless they are told otherwise.
inline constexpr std::size_t default_max_stack = 127;

/// The properties of a file that are determined before it is parsed.
struct Dialect {
  Symbols& symbols;
  Layout layout{};
  std::string event{};            ///< The event to read.
  bool event_is_plain = false;    ///< `event` matches with any modifiers.
  bool sums_periods = false;      ///< A second metric sums the printed periods.
  bool periods_are_time = false;  ///< A sample lasts its printed period, and not `period`.
  Time period = 0;
  bool stands_for_all_cores = false;  ///< The event is read on each kind of core of a hybrid processor.
  bool times_are_gaps = false;        ///< The times are deltas, as --deltatime prints them.
  bool has_clock = false;
  bool has_one_sample = false;
  Time first_time = 0;
  bool may_be_cut_at_127 = false;  ///< The head has no stack that is deeper than `default_max_stack`.

  [[nodiscard]] bool selects(std::string_view printed_event) const;
};

std::unique_ptr<RecordReader> make_reader(const Dialect& dialect);

}  // namespace stackpipe::perf
