#include <queue>
#include <unordered_map>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/builtin.hpp"
#include "readers/json/stream.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/spill_queues.hpp"

namespace stackpipe::cpuprofile {
namespace {

constexpr std::int64_t microsecond = 1000;
constexpr std::int64_t no_number = INT64_MIN;
/// The inspector's reply has it all under "profile".
constexpr std::array wrappers{"", "profile.", "result.profile."};

std::int64_t id_from(std::string_view text) { return parse_whole<std::int64_t>(text).value_or(no_number); }

Time time_from(const JsonValue& value) {
  const auto number = parse_decimal(value.text);
  return number ? scale_to_whole(*number, microsecond).value_or(no_number) : no_number;
}

/// A sample lasts until the next. V8 writes a few out of order, so they are sorted within a window.
class Pacer {
 public:
  struct Tick {
    Time time;
    std::uint64_t index;
    std::int64_t node;
    friend auto operator<=>(const Tick&, const Tick&) = default;
  };

  explicit Pacer(std::function<void(const Tick&, Time length)> emit) : emit_(std::move(emit)) {}

  void add(const Tick& tick) {
    waiting_.push(tick);
    if (waiting_.size() > 4096) take_earliest();
  }

  void finish(Time end) {
    while (!waiting_.empty()) take_earliest();
    close_last(end);
  }

 private:
  void take_earliest() {
    Tick tick = waiting_.top();
    waiting_.pop();
    close_last(tick.time);
    if (last_) tick.time = std::max(tick.time, last_->time);
    last_ = tick;
  }

  void close_last(Time end) {
    if (last_) emit_(*last_, static_cast<Time>(std::clamp<Int128>(Int128{end} - last_->time, 0, INT64_MAX)));
  }

  std::function<void(const Tick&, Time)> emit_;
  std::priority_queue<Tick, std::vector<Tick>, std::greater<>> waiting_;
  std::optional<Tick> last_;
};

class CpuProfileReader final : public StreamReader {
 public:
  explicit CpuProfileReader(const OpenRequest& request)
      : name_(request.name),
        symbols_(request.symbols),
        thread_(symbols_.intern(ThreadText{})),
        json_(request.limits),
        queues_(request.temp_dir),
        tree_(std::make_shared<CallTree>(request.limits.stacks)),
        most_nodes_(request.limits.stacks) {}

  void read(ByteSource& input, Batch& out) override {
    for (const std::string top : wrappers) {
      json_.on_value(top + "nodes[]", [&](const JsonValue& node) { take_node(node, out); });
      json_.on_value(top + "samples[]",
                     [&](const JsonValue& id) { queues_.put(nodes_shelf, id_from(id.text)); });
      json_.on_value(top + "timeDeltas[]",
                     [&](const JsonValue& delta) { queues_.put(deltas_shelf, time_from(delta)); });
      json_.on_value(top + "startTime", [&](const JsonValue& time) { start_ = time_from(time); });
      json_.on_value(top + "endTime", [&](const JsonValue& time) { end_ = time_from(time); });
    }
    json_.read(input, name_);
    hand_over(out);
  }

 private:
  enum { nodes_shelf, deltas_shelf };

  struct Node {
    bool is_listed = false;
    std::optional<FrameId> frame{};
    std::int64_t parent = no_number;
    bool is_placed = false;
    std::optional<NodeId> stack{};  ///< Once it is placed, unless it or a caller is not listed.
  };

  void take_node(const JsonValue& fields, Batch& out) {
    const std::int64_t id = id_from(text_in(&fields, "id"));
    const JsonValue* const call = fields.find("callFrame");
    most_nodes_.check(nodes_.size());
    out.count_lines(1);
    if (id == no_number || call == nullptr || nodes_[id].is_listed)
      return out.skip(json_.line(), "a node needs an id of its own and a callFrame", "");
    Node& node = nodes_[id];
    node.is_listed = true;
    const std::string_view name = text_in(call, "functionName");
    const std::string_view url = text_in(call, "url");
    const auto line = parse_whole<std::uint32_t>(text_in(call, "lineNumber"));
    if (name != "(root)") {
      node.frame = symbols_.intern(FrameText{.name = name.empty() ? "(anonymous)" : name,
                                             .file = url,
                                             .line = line ? *line + 1 : 0,
                                             .kind = url.empty() ? CodeKind::native : CodeKind::jit,
                                             .start_line = line ? *line + 1 : 0});
    }
    if (fields.find("parent") != nullptr) node.parent = id_from(text_in(&fields, "parent"));
    if (const JsonValue* children = fields.find("children")) {
      for (const JsonValue& child : *children) nodes_[id_from(child.text)].parent = id;
    }
  }

  std::optional<NodeId> stack_of(std::int64_t id) {
    std::optional<NodeId> stack;
    std::vector<Node*> pending;
    for (auto found = nodes_.find(id); found != nodes_.end() && found->second.is_listed;
         found = nodes_.find(found->second.parent)) {
      Node& node = found->second;
      if (!node.is_placed) pending.push_back(&node);
      if (pending.size() > nodes_.size()) throw RunError(printable(name_) + ": its nodes go in a cycle");
      if (!node.is_placed && node.parent != no_number) continue;
      stack = node.is_placed ? node.stack : NodeId::root;
      break;
    }
    for (; !pending.empty(); pending.pop_back()) {
      Node& node = *pending.back();
      if (stack && node.frame) stack = tree_->child(*stack, *node.frame);
      node.is_placed = true;
      node.stack = stack;
    }
    return stack;
  }

  void hand_over(Batch& out) {
    Pacer pacer([&](const Pacer::Tick& tick, Time length) {
      out.count_lines(1);
      const std::optional<NodeId> stack = stack_of(tick.node);
      if (!stack)
        return out.skip(json_.line(),
                        "sample " + std::to_string(tick.index + 1) + " is of a node that is not listed", "");
      out.add({.line = json_.line(), .time = tick.time, .period = length, .thread = thread_}, tree_, *stack,
              std::array{Value::whole(1), Value::from_billionths(Int128{length} * billion / microsecond)});
    });
    SpillQueues::Cursor nodes(queues_, nodes_shelf);
    SpillQueues::Cursor deltas(queues_, deltas_shelf);
    Pacer::Tick tick{start_ == no_number ? 0 : start_, 0, 0};
    for (Time delta = 0;; ++tick.index) {
      const bool has_node = nodes.get(tick.node);
      if (has_node != deltas.get(delta))
        throw RunError(printable(name_) + (tick.index > 0
                                               ? ": samples and timeDeltas differ in length"
                                               : ": it needs both samples and timeDeltas, and has only one"));
      if (!has_node && tick.index == 0 && !nodes_.empty()) out.tally({counter("cpuprofile.no_samples")});
      if (!has_node) break;
      if (delta == no_number || __builtin_add_overflow(tick.time, delta, &tick.time))
        throw RunError(printable(name_) + ": item " + std::to_string(tick.index + 1) +
                       " of timeDeltas is no number of microseconds");
      pacer.add(tick);
    }
    pacer.finish(end_);
  }

  std::string name_;
  Symbols& symbols_;
  ThreadId thread_;
  JsonStream json_;
  SpillQueues queues_;
  std::shared_ptr<CallTree> tree_;
  Limit most_nodes_;
  std::unordered_map<std::int64_t, Node> nodes_;
  Time start_ = 0;
  Time end_ = no_number;
};

Likeness sniff(const Head& head) {
  const std::string_view text = head.text();
  if (!starts_json_object(text) || !(contains(text, "callFrame") || contains(text, "timeDeltas")))
    return Likeness::none;
  std::vector<std::string> paths;
  for (const std::string top : wrappers)
    paths.insert(paths.end(), {top + "nodes[].callFrame", top + "timeDeltas[]"});
  return first_json_value(text, paths) ? Likeness::certain : Likeness::none;
}

OpenedInput open(const OpenRequest& request) {
  // Each sample has a length of its own, so there is no usual one, and no gap.
  const Source source{.name = request.name,
                      .timing = Timing::clock,
                      .period_origin = PeriodOrigin::stated,
                      .max_gap = {MaxGap::Kind::none, 0}};
  return {{.format = "cpuprofile",
           .sources = {source},
           .metrics = {Metric::samples(), {"time", "us"}},
           .default_metric = 1},
          std::make_unique<CpuProfileReader>(request)};
}

}  // namespace
}  // namespace stackpipe::cpuprofile

stackpipe::ReaderType stackpipe::cpuprofile_reader() {
  return {.about = {.name = "cpuprofile",
                    .aliases = {"v8"},
                    .summary = "V8's .cpuprofile, from node --cpu-prof, Deno or Chrome DevTools",
                    .example = "cpuprofile: app.cpuprofile"},
          .sniff = cpuprofile::sniff,
          .open = cpuprofile::open,
          .sample = R"j({"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
           {"id": 2, "callFrame": {"functionName": "main", "url": "app.js", "lineNumber": 0}}],
 "startTime": 0, "endTime": 2500, "samples": [2, 2], "timeDeltas": [500, 1000]}
)j"};
}
