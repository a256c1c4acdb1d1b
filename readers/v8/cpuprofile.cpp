#include <fmt/format.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "core/text/units.hpp"
#include "readers/builtin.hpp"
#include "readers/json/stream.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/spill_queues.hpp"
#include "readers/v8/call_frame.hpp"
#include "readers/v8/node_table.hpp"
#include "readers/v8/pacer.hpp"

namespace stackpipe::v8::cpuprofile {
namespace {

class CpuProfileReader final : public StreamReader {
 public:
  explicit CpuProfileReader(const OpenRequest& request)
      : name_(request.name),
        frames_(request),
        thread_(request.symbols.intern(ThreadText{})),
        json_(request.limits, request.jobs),
        queues_(request.temp_dir),
        tree_(std::make_shared<CallTree>(request.limits.stacks)),
        nodes_(*tree_, frames_, request.limits.stacks, printable(name_)) {}

  void read(ByteSource& input, Batch& out) override {
    for (const std::string top : wrappers) {
      json_.on_value(top + "nodes[]", [&](const JsonValue& node) { take_node(node, out); });
      json_.on_value(top + "samples[]",
                     [&](const JsonValue& id) { queues_.put(nodes_queue, id_from(id.text)); });
      json_.on_value(top + "timeDeltas[]",
                     [&](const JsonValue& delta) { queues_.put(deltas_queue, time_from(delta.text)); });
      json_.on_value(top + "startTime", [&](const JsonValue& time) { start_ = time_from(time.text); });
      json_.on_value(top + "endTime", [&](const JsonValue& time) { end_ = time.text; });
      json_.on_value(top + "head", [&](const JsonValue& head) { take_tree(head, out); });
      json_.on_value(top + "timestamps[]",
                     [&](const JsonValue& time) { queues_.put(times_queue, time_from(time.text)); });
    }
    json_.read(input, name_);
    hand_over(out);
  }

 private:
  enum { nodes_queue, deltas_queue, times_queue };

  void take_node(const JsonValue& fields, Batch& out) {
    const std::int64_t id = id_from(text_in(&fields, "id"));
    const JsonValue* const call = fields.find("callFrame");
    out.count_lines(1);
    if (id == no_number || call == nullptr || !nodes_.list(id, frames_.intern(*call)))
      return out.skip(json_.line(), "a node needs an id of its own and a callFrame", "");
    for (const LineTicks& ticks : line_ticks_of(fields)) nodes_.add_ticks(id, ticks);
    if (fields.find("parent") != nullptr) nodes_.set_parent(id, id_from(text_in(&fields, "parent")));
    for (const JsonValue& child : list_in(&fields, "children")) nodes_.set_parent(id_from(child.text), id);
  }

  /// Reads the tree form, which v8-profiler-next writes and Chrome once wrote. It has nested nodes that hold
  /// the callFrame fields themselves, a timestamp for each sample, and an endTime in seconds.
  void take_tree(const JsonValue& head, Batch& out) {
    is_tree_ = true;
    std::vector<std::pair<const JsonValue*, std::int64_t>> pending{{&head, no_number}};
    while (!pending.empty()) {
      const auto [node, parent] = pending.back();
      pending.pop_back();
      const std::int64_t id = id_from(text_in(node, "id"));
      out.count_lines(1);
      if (id == no_number || !nodes_.list(id, frames_.intern(*node, 1))) {
        out.skip(json_.line(), "a node needs an id of its own", "");
        continue;
      }
      nodes_.set_parent(id, parent);
      for (const LineTicks& ticks : line_ticks_of(*node)) nodes_.add_ticks(id, ticks);
      for (const JsonValue& child : list_in(node, "children")) pending.emplace_back(&child, id);
    }
  }

  void hand_over(Batch& out) {
    Pacer pacer([&](const Pacer::Tick& tick, Time length) {
      out.count_lines(1);
      const std::optional<NodeId> stack = nodes_.stack_of_sample(tick.node);
      if (!stack)
        return out.skip(json_.line(),
                        "sample " + std::to_string(tick.index + 1) + " is of a node that is not listed", "");
      out.add({.line = json_.line(), .time = tick.time, .period = length, .thread = thread_}, tree_, *stack,
              paced_values(tick, length, nodes_.is_idle(*stack)));
    });
    SpillQueues::Cursor nodes(queues_, nodes_queue);
    SpillQueues::Cursor times(queues_, is_tree_ ? times_queue : deltas_queue);
    const std::string_view list = is_tree_ ? "timestamps" : "timeDeltas";
    Pacer::Tick tick{start_ == no_number ? 0 : start_, 0, 0};
    for (Time time = 0;; ++tick.index) {
      const bool has_node = nodes.get(tick.node);
      if (has_node != times.get(time)) {
        throw RunError(
            tick.index > 0
                ? fmt::format("{}: samples and {} differ in length", printable(name_), list)
                : fmt::format("{}: it needs both samples and {}, and has only one", printable(name_), list));
      }
      if (!has_node && tick.index == 0 && !nodes_.is_empty()) out.tally({counter("cpuprofile.no_samples")});
      if (!has_node) break;
      if (time == no_number || __builtin_add_overflow(is_tree_ ? 0 : tick.time, time, &tick.time))
        throw RunError(fmt::format("{}: item {} of {} is no number of microseconds", printable(name_),
                                   tick.index + 1, list));
      nodes_.prefetch(pacer.node_soon_due());
      pacer.add(tick);
    }
    const auto end = parse_decimal(end_);
    pacer.finish(end ? scale_to_whole(*end, is_tree_ ? billion : microsecond).value_or(no_number)
                     : no_number);
  }

  std::string name_;
  CallFrames frames_;
  ThreadId thread_;
  JsonStream json_;
  SpillQueues queues_;
  std::shared_ptr<CallTree> tree_;
  NodeTable nodes_;
  Time start_ = 0;
  std::string end_;
  bool is_tree_ = false;
};

Likeness sniff(const Head& head) {
  const std::string_view text = head.text();
  if (!starts_json_object(text) ||
      !(contains(text, "callFrame") || contains(text, "timeDeltas") || contains(text, "hitCount")))
    return Likeness::none;
  std::vector<std::string> paths;
  for (const std::string top : wrappers)
    paths.insert(paths.end(), {top + "nodes[].callFrame", top + "timeDeltas[]", top + "head.hitCount"});
  return first_json_value(text, paths) ? Likeness::certain : Likeness::none;
}

OpenedInput open(const OpenRequest& request) {
  return {paced_contents("cpuprofile", request.name), std::make_unique<CpuProfileReader>(request)};
}

}  // namespace
}  // namespace stackpipe::v8::cpuprofile

stackpipe::ReaderType stackpipe::cpuprofile_reader() {
  return {.about = {.name = "cpuprofile",
                    .aliases = {"v8"},
                    .summary = "V8's .cpuprofile, from node --cpu-prof, Deno or Chrome DevTools",
                    .example = "cpuprofile: app.cpuprofile",
                    .options = v8::source_map_options()},
          .sniff = v8::cpuprofile::sniff,
          .open = v8::cpuprofile::open,
          .sample = R"j({"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
           {"id": 2, "callFrame": {"functionName": "main", "url": "app.js", "lineNumber": 0}}],
 "startTime": 0, "endTime": 2500, "samples": [2, 2], "timeDeltas": [500, 1000]}
)j"};
}
