#pragma once

#include "core/component/counters.hpp"

namespace stackpipe {

/// All that the built-in readers leave out or warn of. Partial results and checkpoints store the codes.
inline constexpr std::array reader_counters{
    Counter{"json.open_array", Counter::Kind::warning, "JSON array",
            "without its closing bracket, and so perhaps cut off"},
    Counter{"bpftrace.keyless_map", Counter::Kind::left_out, "map", "without keys"},
    Counter{"bpftrace.other_map", Counter::Kind::left_out, "stack",
            "of the map {0}; the option map reads it"},
    Counter{"chrome.other_trace", Counter::Kind::left_out, "event",
            "outside the first traceEvents; give each trace as an input of its own"},
    Counter{"chrome.samples", Counter::Kind::left_out, "sample",
            "outside traceEvents; only B, E and X events are read"},
    Counter{"chrome.other_phase", Counter::Kind::left_out, "event",
            "of the phase {0}; only B, E and X are calls"},
    Counter{"chrome.clang_total", Counter::Kind::left_out, "summary row",
            "('Total ...') of clang, which would count time twice"},
    Counter{"chrome.unordered_end", Counter::Kind::warning, "E event",
            "out of time order and without a name, and so perhaps paired with the wrong B"},
    Counter{"cpuprofile.no_samples", Counter::Kind::warning, "",
            "its list of samples is missing or empty, and hitCount is not read"},
    Counter{"dtrace.drops", Counter::Kind::warning, "", "samples were lost: {0}"},
    Counter{"fields.past_midnight", Counter::Kind::warning, "time",
            "of day before the first one, taken to be past midnight"},
    Counter{"folded.like_comment", Counter::Kind::warning, "line",
            "starting with '# ' and ending in a number, read as a stack and not as a comment"},
    Counter{"folded.late_count", Counter::Kind::warning, "line",
            "ending in a number that was read as part of a name, as the first lines have no counts"},
    Counter{"goroutines.other_line", Counter::Kind::left_out, "line", "outside any goroutine's stack"},
    Counter{"goroutines.open_stack", Counter::Kind::warning, "stack",
            "at the end of the input without its 'created by', and so perhaps cut short"},
    Counter{"jfr.other_event", Counter::Kind::left_out, "event",
            "of the type {0}; the option event reads it"},
    Counter{"jstack.other_line", Counter::Kind::left_out, "line", "outside any thread's stack"},
    Counter{"jstack.deadlock", Counter::Kind::warning, "", "a dump reports a deadlock"},
    Counter{"perf.other_event", Counter::Kind::left_out, "sample",
            "of the event {0}; to read those, set the reader's option event: {1}"},
    Counter{"perf.at_max_stack", Counter::Kind::warning, "stack",
            "of exactly 127 frames, perf's default limit, so outer frames may be missing; see "
            "kernel.perf_event_max_stack and perf script --max-stack"},
    Counter{"perf.lost", Counter::Kind::warning, "PERF_RECORD_LOST line",
            "found: perf dropped samples while it recorded"},
    Counter{"perf.untimed", Counter::Kind::warning, "sample",
            "without a usable time, counted in all totals and placed at the very start"},
    Counter{"pprof.drop_frames", Counter::Kind::warning, "stack",
            "cut short as the profile's drop_frames asks, as pprof does"},
    Counter{"pprof.no_mappings", Counter::Kind::warning, "",
            "the profile ends before its line 'Mappings', and so is perhaps cut off"},
    Counter{"regex.unmatched", Counter::Kind::left_out, "line", "that the pattern does not match"},
    Counter{"samples.unknown_key", Counter::Kind::warning, "record",
            "with the unknown key {0}, which was ignored", "with the unknown key {0}, which was passed over"},
    Counter{"samples.late_time", Counter::Kind::warning, "record",
            "with a 'ts' that was ignored, as the first records have none",
            "with a 'ts' that was passed over, as the first records have none"},
    Counter{"speedscope.open_frames", Counter::Kind::warning, "profile",
            "with frames that are never closed; they end with it"},
    Counter{"speedscope.other_unit", Counter::Kind::left_out, "profile", "in {0}, as the first is in {1}"},
    Counter{"speedscope.rounded", Counter::Kind::warning, "value", "rounded to three decimals"},
    Counter{"speedscope.empty_stack", Counter::Kind::left_out, "sample",
            "without frames, as the first profile makes this a log of calls"},
    Counter{"table.total_row", Counter::Kind::warning, "row",
            "with the stack {0}, which may be the sum of the others"},
};

consteval const Counter* counter(std::string_view code) { return find_counter(reader_counters, code); }

}  // namespace stackpipe
