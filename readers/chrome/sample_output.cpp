#include "readers/chrome/sample_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::chrome {

v8::Pacer SampleOutput::make_pacer(const Threads::Ids& ids, v8::NodeTable& nodes, Batch& out) {
  Time& end = ends_.try_emplace(ids, v8::no_number).first->second;
  return v8::Pacer(
      [this, &end, &nodes, &out, thread = threads_.named(ids)](const v8::Pacer::Tick& tick, Time length) {
        out.count_lines(1);
        if (tick.time < end) return out.tally({counter("chrome.overlapping_profile")});
        const std::optional<NodeId> stack = nodes.stack_of_sample(tick.node, tick.source_line);
        if (!stack) return out.skip(tick.line, "a sample is of a node or stack frame that is not listed", "");
        // Add a gap, or a timeline would stretch the previous sample up to this one.
        if (end != v8::no_number && end < tick.time) {
          const auto pause = static_cast<Time>(std::min<Int128>(Int128{tick.time} - end, INT64_MAX));
          out.add({.line = tick.line, .time = end, .period = pause, .thread = thread, .is_gap = true}, {},
                  std::array<Value, 2>{});
        }
        out.add({.line = tick.line, .time = tick.time, .period = length, .thread = thread}, tree_, *stack,
                v8::paced_values(tick, length, nodes.is_idle(*stack)));
        end = tick.time + length;
      });
}

void SampleOutput::fail(std::uint64_t line, const std::string& cause) const {
  throw RunError(place(line) + ": " + cause);
}

std::string SampleOutput::place(std::uint64_t line) const {
  return fmt::format("{}:{}", printable(name_), line + 1);
}

}  // namespace stackpipe::chrome
