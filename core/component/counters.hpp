#pragma once

#include <array>

#include "core/component/tally.hpp"

namespace stackpipe {

/// The counters that all formats share. The last ones carry messages that have no code of their own.
inline constexpr std::array core_counters{
    Counter{"rounded", Counter::Kind::warning, "value", "rounded to nine decimals"},
    Counter{
        "negative", Counter::Kind::negative_values, "negative value",
        "of {0}, as in a difference of two profiles, counted as 0, so its totals show only the increases"},
    Counter{"open_record", Counter::Kind::perhaps_cut, "stack",
            "at the end of the input without its closing line, and so perhaps cut short"},
    Counter{"open_line", Counter::Kind::warning, "stack",
            "at the end of the input without a line end, and so perhaps cut short"},
    Counter{"call.late_events", Counter::Kind::warning, "log",
            "with events after its stated end, which were read all the same"},
    Counter{"call.unfinished", Counter::Kind::warning, "call",
            "without an end, closed with its caller or at the end of the trace, and marked unfinished"},
    Counter{"call.misnamed_end", Counter::Kind::warning, "end",
            "named otherwise than the innermost call, and taken to end it all the same"},
    Counter{"call.overlapping", Counter::Kind::warning, "call", "cut short to end with the enclosing call"},
    Counter{"call.split", Counter::Kind::warning, "call", "split in two where the enclosing call ends"},
    Counter{"later_version", Counter::Kind::warning, "record",
            "counted as {0} by a later version of stackpipe"},
    Counter{"more_left_out", Counter::Kind::left_out, "{0}", "of still other kinds"},
    Counter{"more_warnings", Counter::Kind::warning, "{0}", "of still other kinds"},
    Counter{"plugin.left_out", Counter::Kind::left_out, "record", "{0}"},
    Counter{"plugin.warning", Counter::Kind::warning, "", "{0}"},
    Counter{"version1.left_out", Counter::Kind::left_out, "{0}", "{1}"},
    Counter{"version1.warning", Counter::Kind::warning, "{0}", "{1}"},
};

consteval const Counter* core_counter(std::string_view code) { return find_counter(core_counters, code); }

}  // namespace stackpipe
