// `frames` maps an id to a function, with its samples and those of each call that it makes. `raw`, if
// present, is one flat list: a stack's depth, its ids from the outermost on, how many samples in a row had
// it, and so on.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/text/escape.hpp"
#include "readers/call_graph/apportion.hpp"
#include "readers/json/held_bytes.hpp"
#include "readers/json/stream.hpp"
#include "readers/runtimes/counters.hpp"
#include "readers/runtimes/readers.hpp"

namespace stackpipe::stackprof {
namespace {

using Number = std::uint64_t;

struct Function {
  std::string name;
  std::string file;
  std::uint32_t first_line = 0;
  Number samples = 0;
  Number total_samples = 0;
  std::vector<std::pair<Number, Number>> callees{};       ///< Ids with their samples.
  std::vector<std::pair<std::uint32_t, Number>> lines{};  ///< Lines with their self samples.
  FrameId frame{};

  [[nodiscard]] FrameText text() const { return {.name = name, .file = file, .start_line = first_line}; }
};

/// The file is parsed when it is opened, as only its last members show whether it has stacks and times.
class Reader final : public StreamReader {
 public:
  explicit Reader(const OpenRequest& request)
      : name_(request.name), symbols_(request.symbols), limits_(request.limits), held_(request.limits) {
    JsonStream json(limits_);
    bool has_frames = false;
    json.on_value("mode", [&](const JsonValue& mode) { mode_ = mode.text; });
    json.on_value("interval", [&](const JsonValue& interval) {
      if (interval.kind != JsonValue::Kind::null)
        interval_ = number<std::uint32_t>(interval.text, "interval");
    });
    json.on_value("samples", [&](const JsonValue& count) { samples_ = number(count.text, "samples"); });
    json.on_value("missed_samples",
                  [&](const JsonValue& count) { missed_ = parse_whole<Number>(count.text).value_or(0); });
    json.on_value("frames", [&](const JsonValue& frames) {
      has_frames = frames.kind == JsonValue::Kind::object;
      for (const JsonValue& frame : frames) take_function(frame);
    });
    json.on_value("raw[]", [&](const JsonValue& item) { keep(raw_, number(item.text, "raw")); });
    json.on_value("raw_lines[]", [&](const JsonValue& item) {
      keep(raw_lines_, number<std::uint32_t>(item.text, "raw_lines"));
    });
    json.on_value("raw_timestamp_deltas[]", [&](const JsonValue& item) {
      keep(deltas_, std::max<Time>(number<Time>(item.text, "raw_timestamp_deltas"), 0));
    });
    MemorySource text(request.head.whole());
    json.read(text, name_);
    if (!has_frames) fail("a profile of stackprof needs its 'frames'");
    if (!raw_lines_.empty() && raw_lines_.size() != raw_.size())
      fail("'raw_lines' and 'raw' differ in length");
    // There is no metric of CPU time, because the kernel may fire that timer less often than the interval
    // asks.
    if (mode_ == "wall") sample_values_.push_back(interval_ * 1000);
    if (mode_ == "object") sample_values_.push_back(interval_);
  }

  [[nodiscard]] Contents contents() const {
    Source source{.name = name_, .event = {.name = mode_}, .has_estimated_stacks = raw_.empty()};
    if (!raw_.empty()) source.timing = deltas_.empty() ? Timing::sequence : Timing::clock;
    if (has_lengths()) {
      source.event.period_origin = PeriodOrigin::stated;
      source.max_gap = {MaxGap::Kind::none, 0};
    }
    Contents contents{
        .format = "stackprof", .sources = {source}, .default_metric = sample_values_.size() - 1};
    if (mode_ == "wall") contents.metrics.push_back({"wall", "nanoseconds", Measure::wall});
    if (mode_ == "object") contents.metrics.push_back({"alloc_objects", "", Measure::objects_allocated});
    return contents;
  }

  void read(ByteSource& /*input*/, Batch& out) override {
    const Uint128 found = raw_.empty() ? estimate_stacks(out) : read_stacks(out);
    if (found < samples_)
      out.tally({runtime_counter("stackprof.no_stack")}, samples_ - static_cast<Number>(found));
    // In the mode object, the allocations between two samples count as missed.
    if (missed_ > 0 && mode_ != "object") out.tally({runtime_counter("stackprof.missed")}, missed_);
  }

 private:
  /// Whether each sample stands for the time since the one before.
  [[nodiscard]] bool has_lengths() const { return mode_ == "wall" && !raw_.empty() && !deltas_.empty(); }

  template <typename Integer = Number>
  [[nodiscard]] Integer number(std::string_view text, std::string_view member) const {
    const auto parsed = parse_whole<Integer>(text);
    if (!parsed) fail(fmt::format("'{}' has {} in place of a count", member, in_quotes(text)));
    return *parsed;
  }

  template <typename Item>
  void keep(std::vector<Item>& list, Item item) {
    held_.add(sizeof(Item));
    list.push_back(item);
  }

  void take_function(const JsonValue& json) {
    const std::string_view file = text_in(&json, "file");
    Function function{.name = std::string(text_in(&json, "name")),
                      .file = std::string(file == "<cfunc>" ? "" : file),
                      .first_line = parse_whole<std::uint32_t>(text_in(&json, "line")).value_or(0),
                      .samples = number(text_in(&json, "samples"), "samples"),
                      .total_samples = number(text_in(&json, "total_samples"), "total_samples")};
    for (const JsonValue& edge : list_in(&json, "edges"))
      keep(function.callees, {number(edge.key, "edges"), number(edge.text, "edges")});
    for (const JsonValue& line : list_in(&json, "lines")) {
      // A line has its total samples and then its self samples.
      std::string_view self;
      for (const JsonValue& count : line) self = count.text;
      keep(function.lines, {parse_whole<std::uint32_t>(line.key).value_or(0), number(self, "lines")});
    }
    held_.add(sizeof(Function) + function.name.size() + function.file.size());
    function.frame = symbols_.intern(function.text());
    functions_[number(json.key, "frames")] = std::move(function);
  }

  [[nodiscard]] const Function& function_with(Number id) const {
    const auto found = functions_.find(id);
    if (found == functions_.end()) fail(fmt::format("the frame {} is not in 'frames'", id));
    return found->second;
  }

  /// This and `estimate_stacks` return the number of samples.
  Uint128 read_stacks(Batch& out) {
    Record record{.thread = symbols_.intern(ThreadText{})};
    const auto tree = std::make_shared<CallTree>(limits_.stacks);
    Uint128 samples = 0;
    for (std::size_t at = 0; at < raw_.size();) {
      const Number depth = raw_[at++];
      if (depth >= raw_.size() - at) fail(fmt::format("'raw' ends inside the stack at its item {}", at));
      limits_.depth.check(depth);
      NodeId stack = NodeId::root;
      for (const std::size_t end = at + depth; at < end; ++at) {
        const FrameId frame = function_with(raw_[at]).frame;
        stack = tree->child(stack, raw_lines_.empty() ? frame : symbols_.at_line(frame, raw_lines_[at]));
      }
      const Number count = raw_[at++];
      const auto first = static_cast<std::size_t>(std::exchange(samples, samples + count));
      if (deltas_.empty()) {
        add(record, tree, stack, count, sample_values_.back(), out);
      } else if (samples <= deltas_.size()) {
        for (std::size_t i = first; i < samples; ++i) add_timed(record, tree, stack, deltas_[i], out);
      }
    }
    if (!deltas_.empty() && samples != deltas_.size())
      fail("'raw_timestamp_deltas' does not have one time for each sample of 'raw'");
    return samples;
  }

  void add_timed(Record record, const std::shared_ptr<CallTree>& tree, NodeId stack, Time delta, Batch& out) {
    if (delta > (INT64_MAX - now_) / 1000) fail("its times add up to more than 292 years");
    now_ += delta * 1000;
    record.period = has_lengths() ? delta * 1000 : 0;
    record.time = now_ - record.period;
    add(record, tree, stack, 1, has_lengths() ? static_cast<Number>(record.period) : sample_values_.back(),
        out);
  }

  void add(const Record& record, const std::shared_ptr<CallTree>& tree, NodeId stack, Number count,
           Number each, Batch& out) const {
    out.count_lines(1);
    const std::array values{Value::whole(count), Value::whole(count).times(Int128{each} * billion)};
    if (count > 0) out.add(record, tree, stack, std::span(values).first(sample_values_.size()));
  }

  Uint128 estimate_stacks(Batch& out) const {
    using namespace call_graph;
    Allowance allowance(limits_);
    Graph graph(symbols_, 1, allowance);
    graph.sample_values = sample_values_;
    const auto add_site = [&](Index function, std::uint32_t line, Index callee, Number count) {
      if (count > 0 && !graph.add(function, line, callee, 0, {&count, 1}))
        fail("its samples add up to more than 2^62");
    };
    Uint128 samples = 0;
    bool has_edges = false;
    bool needs_edges = false;
    for (const auto& [id, function] : functions_) {
      const Index index = graph.function_for(function.text());
      Number without_line = function.samples;
      for (const auto& [line, count] : function.lines) {
        if (count > without_line) fail(fmt::format("the frame {} has fewer samples than its lines", id));
        add_site(index, line, no_index, count);
        without_line -= count;
      }
      add_site(index, 0, no_index, without_line);
      for (const auto& [callee, count] : function.callees)
        add_site(index, 0, graph.function_for(function_with(callee).text()), count);
      Number& total = graph.function(index).stated_total;
      total = std::min(total + std::min(function.total_samples, most_cost), most_cost);
      samples += function.samples;
      has_edges = has_edges || !function.callees.empty();
      needs_edges = needs_edges || function.total_samples > function.samples;
    }
    if (needs_edges && !has_edges) out.tally({runtime_counter("stackprof.no_edges")});
    apportion(graph, std::array{Metric::samples()}, symbols_.intern(ThreadText{}),
              std::make_shared<CallTree>(limits_.stacks), allowance, out);
    return samples;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw RunError(fmt::format("{}: {}", printable(name_), cause));
  }

  std::string name_;
  Symbols& symbols_;
  Limits limits_;
  HeldBytes held_;
  std::string mode_;
  Number interval_ = 1;  ///< In microseconds or objects.
  Number samples_ = 0;
  Number missed_ = 0;
  std::vector<Number> sample_values_{1};  ///< What one sample adds to each metric.
  std::map<Number, Function> functions_;
  std::vector<Number> raw_;
  std::vector<std::uint32_t> raw_lines_;  ///< Has a line wherever `raw_` has an id.
  std::vector<Time> deltas_;              ///< For each sample, the microseconds since the one before.
  Time now_ = 0;
};

Likeness sniff(const Head& head) {
  const std::string_view text = head.text();
  return starts_json_object(text) && contains(text, R"("missed_samples")") && contains(text, R"("frames")") &&
                 first_json_value(text, {"missed_samples"})
             ? Likeness::certain
             : Likeness::none;
}

OpenedInput open(const OpenRequest& request) {
  auto reader = std::make_unique<Reader>(request);
  return {reader->contents(), std::move(reader)};
}

}  // namespace
}  // namespace stackpipe::stackprof

stackpipe::ReaderType stackpipe::stackprof_reader() {
  return {.about = {.name = "stackprof",
                    .summary = "The JSON of Ruby's stackprof; without raw: true, its stacks are estimated",
                    .example = "stackprof: app.json"},
          .sniff = stackprof::sniff,
          .open = stackprof::open,
          .sample = R"({"mode": "wall", "interval": 1000, "samples": 3, "missed_samples": 0, "frames": {
 "8": {"name": "main", "file": "app.rb", "line": 1, "total_samples": 3, "samples": 1, "edges": {"9": 2}},
 "9": {"name": "parse", "file": "app.rb", "line": 7, "total_samples": 2, "samples": 2, "lines": {"8": [2, 2]}}},
 "raw": [1, 8, 1, 2, 8, 9, 2], "raw_timestamp_deltas": [1000, 990, 1010]}
)"};
}
