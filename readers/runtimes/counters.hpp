#pragma once

#include <array>
#include <string_view>

#include "core/component/counters.hpp"

namespace stackpipe {

inline constexpr std::array runtime_counters{
    Counter{
        "ghc.percentages", Counter::Kind::warning, "",
        "the report has only percentages, so each stack is rounded to 0.1% of the total; run with +RTS -P "
        "or -pj for exact figures"},
    Counter{"ghc.cut", Counter::Kind::cut, "", "the report is cut off, as its rows fall short of its totals"},
    Counter{"jstack.unlisted_thread", Counter::Kind::left_out, "thread",
            "counted and not listed by a dump; run Java with -Djdk.trackAllThreads=true"},
    Counter{"stackprof.no_stack", Counter::Kind::left_out, "sample", "without a stack"},
    Counter{"stackprof.missed", Counter::Kind::warning, "sample",
            "missed while stackprof recorded, as when Ruby is in a long native call"},
    Counter{"stackprof.no_edges", Counter::Kind::warning, "",
            "the profile has no callers; record with raw: true, or without aggregate: false"},
    Counter{"xdebug.value", Counter::Kind::left_out, "line", "of a return value or an assignment"},
    Counter{"xdebug.earlier_call", Counter::Kind::left_out, "call", "that began before the trace did"},
    Counter{"xdebug.cut", Counter::Kind::cut, "", "a trace has no line TRACE END, so it is cut off"},
};

consteval const Counter* runtime_counter(std::string_view code) {
  return find_counter(runtime_counters, code);
}

}  // namespace stackpipe
