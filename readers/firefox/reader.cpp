#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "core/text/units.hpp"
#include "readers/builtin.hpp"
#include "readers/firefox/address_names.hpp"
#include "readers/firefox/document.hpp"
#include "readers/firefox/stacks.hpp"
#include "readers/json/stream.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::firefox {
namespace {

/// Describes what the samples' weights measure. The first thread with samples decides this.
struct Weighing {
  std::string type = "samples";
  std::int64_t cpu_unit = 0;  ///< In nanoseconds, or 0 if the profile has no metric `cpu`.

  [[nodiscard]] bool counts_samples() const { return type == "samples"; }
  [[nodiscard]] Metric metric() const {
    return counts_samples()  ? Metric::samples()
           : type == "bytes" ? Metric{"size", "bytes"}
                             : Metric{"time", "ms"};
  }
};

/// samply writes `7.1` for the second use of the id 7, as after an exec.
std::optional<std::int64_t> id_from(std::string_view text) {
  return parse_integer<std::int64_t>(take_until(text, '.'));
}

/// samply merges the samples of a sleeping thread into one sample with the time of the last.
Time start_of(const Thread& thread, std::size_t row, Time interval) {
  const Time time = thread.time[row];
  if (row == 0 || thread.weight.empty() || thread.stack[row] != thread.stack[row - 1] ||
      item_at(thread.cpu_delta, static_cast<std::int64_t>(row)) != 0 || thread.time[row - 1] >= time)
    return time;
  const Int128 earlier = std::clamp<Int128>(thread.weight[row].billionths / billion - 1, 0, INT32_MAX);
  return static_cast<Time>(std::max<Int128>(time - earlier * interval, thread.time[row - 1]));
}

class FirefoxReader final : public StreamReader {
 public:
  FirefoxReader(const OpenRequest& request, Document document, Weighing weighing)
      : document_(std::move(document)),
        weighing_(std::move(weighing)),
        symbols_(request.symbols),
        names_(request),
        keeps_inlined_(request.options.flag("inline")),
        tree_(std::make_shared<CallTree>(request.limits.stacks)) {}

  void read(ByteSource& /*input*/, Batch& out) override {
    // The tables are stored in file order, so these pointer keys sort in file order too.
    std::map<const Tables*, Stacks> stacks;
    for (const Thread& thread : document_.threads) {
      const Tables& tables = document_.tables_of(thread);
      if (thread.weight_type == weighing_.type)
        stacks.try_emplace(&tables, document_, tables).first->second.count_samples(thread);
    }
    for (auto& [tables, some] : stacks) some.ask_for_names(names_);
    names_.look_up(document_);
    for (auto& [tables, some] : stacks) some.build(names_, keeps_inlined_, symbols_, *tree_);

    for (std::size_t i = 0; i < document_.threads.size(); ++i) {
      const Thread& thread = document_.threads[i];
      if (thread.stack.empty()) continue;
      if (thread.weight_type == weighing_.type) {
        add_samples(thread, intern(thread, i), stacks.at(&document_.tables_of(thread)), out);
      } else {
        out.tally({counter("firefox.other_weight"), in_quotes(thread.weight_type), in_quotes(weighing_.type)},
                  thread.stack.size());
      }
    }
    if (document_.markers > 0) out.tally({counter("firefox.markers")}, document_.markers);
    if (document_.counters > 0) out.tally({counter("firefox.counters")}, document_.counters);
    if (document_.allocations > 0) out.tally({counter("firefox.allocations")}, document_.allocations);
  }

 private:
  /// A non-numeric tid gets a number far below 0, which keeps threads with the same name apart.
  ThreadId intern(const Thread& thread, std::size_t index) {
    return symbols_.intern(
        ThreadText{.pid = id_from(thread.pid).value_or(unknown_id),
                   .tid = id_from(thread.tid).value_or(INT32_MIN + static_cast<std::int64_t>(index)),
                   .name = thread.name.empty() ? thread.process_name : thread.name});
  }

  void add_samples(const Thread& thread, ThreadId id, const Stacks& stacks, Batch& out) const {
    out.count_lines(thread.stack.size());
    for (std::size_t row = 0; row < thread.stack.size(); ++row) {
      Decimal weight = thread.weight.empty() ? Decimal{billion} : thread.weight[row];
      if (weight.billionths < 0) {
        out.tally({core_counter("negative"), weighing_.metric().name});
        weight = {};
      }
      Record record{.thread = id};
      std::array values{Value::whole(1), out.to_value(weight)};
      if (weighing_.counts_samples()) {
        const std::int64_t cpu =
            std::max<std::int64_t>(item_at(thread.cpu_delta, static_cast<std::int64_t>(row)), 0);
        values = {values[1], Value::from_billionths(Int128{cpu} * weighing_.cpu_unit * (billion / 1000))};
        record.time = start_of(thread, row, document_.interval);
        record.period = document_.interval;
      } else if (weighing_.type == "tracing-ms") {
        record.time = thread.time[row];
        record.period = scale_to_whole(weight, millisecond).value_or(INT64_MAX);
      }
      const bool has_two_metrics = !weighing_.counts_samples() || weighing_.cpu_unit > 0;
      out.add(record, tree_, stacks.node_of(thread.stack[row]),
              std::span(values).first(has_two_metrics ? 2 : 1));
    }
  }

  Document document_;
  Weighing weighing_;
  Symbols& symbols_;
  AddressNames names_;
  bool keeps_inlined_;
  std::shared_ptr<CallTree> tree_;
};

Likeness sniff(const Head& head) {
  const std::string_view text = head.text();
  if (!starts_json_object(text) ||
      !(contains(text, "preprocessedProfileVersion") || contains(text, "frameTable")))
    return Likeness::none;
  // The raw Gecko format has tables of these names too, but in rows.
  return first_json_value(text, {"meta.preprocessedProfileVersion", "shared.frameTable.address[]",
                                 "threads[].frameTable.address[]"})
             ? Likeness::certain
             : Likeness::none;
}

Weighing weighing_of(const Document& document, const OpenRequest& request) {
  Weighing weighing;
  const auto first =
      std::ranges::find_if(document.threads, [](const Thread& thread) { return !thread.stack.empty(); });
  if (first != document.threads.end()) weighing.type = first->weight_type;
  if (!weighing.counts_samples() && weighing.type != "tracing-ms" && weighing.type != "bytes")
    request.fail(
        fmt::format("its weightType is {}, and not samples, tracing-ms or bytes", in_quotes(weighing.type)));
  // On Windows, Firefox counts cycles of no fixed length.
  if (weighing.counts_samples() && first != document.threads.end() && !first->cpu_delta.empty())
    weighing.cpu_unit = document.cpu_unit == "µs" ? 1000 : document.cpu_unit == "ns" ? 1 : 0;
  return weighing;
}

OpenedInput open(const OpenRequest& request) {
  // The file is read whole: it names the metric late, and samples may precede the tables that they refer to.
  Document document = parse_document(request.head.whole(), request.name, request.limits);
  validate(document, request.name);
  document.interval = std::max<Time>(document.interval, 0);
  const Weighing weighing = weighing_of(document, request);

  Contents contents{.format = "firefox", .sources = {{.name = request.name}}};
  Source& source = contents.sources[0];
  if (weighing.counts_samples()) {
    source.event.period = document.interval;
    source.event.period_origin = source.event.period > 0 ? PeriodOrigin::stated : PeriodOrigin::unknown;
    if (weighing.cpu_unit > 0) contents.metrics.push_back({"cpu", "nanoseconds"});
  } else {
    source.event.counting = Counting::records;
    source.event.period_origin = weighing.type == "bytes" ? PeriodOrigin::unknown : PeriodOrigin::stated;
    contents.metrics.push_back(weighing.metric());
    contents.default_metric = 1;
  }
  // A profile of sizes has offsets in place of times.
  if (weighing.type != "bytes" && document.time_unit != "bytes") source.timing = Timing::clock;
  apply_max_gap(request.options, source);
  return {contents, std::make_unique<FirefoxReader>(request, std::move(document), weighing)};
}

}  // namespace
}  // namespace stackpipe::firefox

void stackpipe::add_firefox_readers(Registry& registry) {
  registry.add(ReaderType{.about = {.name = "firefox",
                                    .summary = "The Firefox Profiler's processed JSON, as from samply",
                                    .example = "firefox: profile.json.gz",
                                    .options = {{.name = "inline",
                                                 .type = OptionType::flag,
                                                 .default_value = "true",
                                                 .help = "Whether inlined functions become frames."},
                                                symbol_path_option(),
                                                max_gap_option()}},
                          .sniff = firefox::sniff,
                          .open = firefox::open,
                          .sample = R"({"meta": {"preprocessedProfileVersion": 55, "interval": 1},
 "libs": [{"path": "/opt/app"}],
 "threads": [{"name": "app", "pid": "7", "tid": "7", "stringArray": ["main", "parse"],
   "resourceTable": {"lib": [0]}, "funcTable": {"name": [0, 1], "resource": [0, 0]},
   "frameTable": {"func": [0, 1], "address": [4100, 4400]},
   "stackTable": {"frame": [0, 1], "prefix": [null, 0]},
   "samples": {"length": 2, "stack": [0, 1], "timeDeltas": [0, 1], "weight": [1, 3]}}]}
)"});
}
