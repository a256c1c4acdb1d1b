#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "core/io/input.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "core/text/units.hpp"
#include "readers/builtin.hpp"
#include "readers/firefox/address_names.hpp"
#include "readers/firefox/document.hpp"
#include "readers/firefox/gecko.hpp"
#include "readers/firefox/own_files.hpp"
#include "readers/firefox/slabs.hpp"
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
      if (thread.weight_type == weighing_.type && document_.own) {
        add_own_samples(thread, *document_.own, stacks.at(&document_.tables_of(thread)), out);
      } else if (thread.weight_type == weighing_.type) {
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

  /// Returns 1 if the column is missing, and 0 in place of a negative amount.
  Decimal amount_at(const std::vector<Decimal>& column, std::size_t row, Batch& out) const {
    if (column.empty()) return {billion};
    if (column[row].billionths >= 0) return column[row];
    out.tally({core_counter("negative"), weighing_.metric().name});
    return {};
  }

  /// Restores the metric that the writer `firefox` turned into weights.
  void add_own_samples(const Thread& thread, const OwnDescription& own, const Stacks& stacks,
                       Batch& out) const {
    const ThreadId id = symbols_.intern(
        ThreadText{.pid = id_from(thread.pid).value_or(unknown_id),
                   .tid = id_from(thread.tid).value_or(unknown_id),
                   .name = thread.name == unnamed_thread_name ? std::string_view() : thread.name});
    const Int128 factor = weight_unit_for(own.metric.unit).factor;
    out.count_lines(thread.stack.size());
    for (std::size_t row = 0; row < thread.stack.size(); ++row) {
      const Decimal weight = amount_at(thread.weight, row, out);
      // Such a row only marks where the thread became idle.
      if (thread.stack[row] < 0 && weight.billionths == 0) continue;
      const Value value =
          out.to_value({weight.billionths / factor * billion + weight.billionths % factor * billion / factor,
                        weight.rounded});
      const Record record{.time = own.source.timing == Timing::clock ? thread.time[row] : 0,
                          .period = own.lasts_its_weight
                                        ? scale_to_whole(weight, millisecond).value_or(INT64_MAX)
                                        : document_.interval,
                          .thread = id};
      const std::array values{out.to_value(amount_at(thread.count, row, out)), value};
      out.add(record, tree_, stacks.node_of(thread.stack[row]),
              std::span(values).last(own.metric == Metric::samples() ? 1 : 2));
    }
  }

  void add_samples(const Thread& thread, ThreadId id, const Stacks& stacks, Batch& out) const {
    out.count_lines(thread.stack.size());
    for (std::size_t row = 0; row < thread.stack.size(); ++row) {
      const Decimal weight = amount_at(thread.weight, row, out);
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

bool prepare_input(const RawInput& raw) {
  const bool is_binary = raw.input.bytes().peek(slabs_magic.size()) == slabs_magic;
  if (is_binary) raw.input.keep_bytes();
  return is_binary;
}

bool has_gecko_meta(std::string_view text) {
  return first_json_value(text, {"meta.stackwalk"}) && first_json_value(text, {"meta.version"});
}

Likeness sniff(const Head& head) {
  const std::string_view text = head.text();
  if (text.starts_with(slabs_magic)) return Likeness::certain;
  if (!starts_json_object(text) || !(contains(text, "preprocessedProfileVersion") ||
                                     contains(text, "frameTable") || contains(text, "stackwalk")))
    return Likeness::none;
  return first_json_value(text, {"meta.preprocessedProfileVersion", "shared.frameTable.address[]",
                                 "threads[].frameTable.address[]", "threads[].frameTable.schema.location",
                                 "processes[].threads[].frameTable.schema.location"}) ||
                 has_gecko_meta(text)
             ? Likeness::certain
             : Likeness::none;
}

/// Only the raw format has schemas. They are objects, and so have no text, unlike the other two values here.
bool is_raw(std::string_view text) {
  const std::optional<std::string> first =
      first_json_value(text, {"meta.preprocessedProfileVersion", "threads[].samples.length",
                              "threads[].samples.schema", "processes[].threads[].samples.schema"});
  return first ? first->empty() : has_gecko_meta(text);
}

Document read_document(const OpenRequest& request) {
  // The file is read whole: it names the metric late, and samples may precede the tables that they refer to.
  const std::string_view bytes = request.head.whole();
  const bool has_slabs = bytes.starts_with(slabs_magic);
  if (!has_slabs && is_raw(bytes)) return parse_gecko(bytes, request.name, request.limits);
  Document document = has_slabs ? parse_document(json_from_slabs(bytes, request.name, request.limits),
                                                 request.name + " (as JSON)", request.limits)
                                : parse_document(bytes, request.name, request.limits);
  validate(document, request.name);
  return document;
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

Contents own_contents(const OwnDescription& own, const Document& document, const OpenRequest& request) {
  if (own.metric.name.empty()) request.fail("meta.stackpipe has no metric");
  Contents contents{.format = "firefox", .sources = {own.source}};
  contents.sources[0].name = request.name;
  contents.sources[0].event.period = document.interval;
  if (own.metric != Metric::samples()) {
    // The profiler drops the counts when it saves a part of the profile.
    const auto lacks_counts = [](const Thread& thread) { return thread.count.size() < thread.stack.size(); };
    if (std::ranges::any_of(document.threads, lacks_counts))
      contents.sources[0].event.counting = Counting::records;
    contents.metrics.push_back(own.metric);
    contents.default_metric = 1;
  }
  return contents;
}

Contents contents_of(const Document& document, const Weighing& weighing, const OpenRequest& request) {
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
  return contents;
}

OpenedInput open(const OpenRequest& request) {
  Document document = read_document(request);
  const std::optional<OwnDescription>& own = document.own;
  // The format requires an interval, so our files have one even if the input had none.
  const bool is_made_up =
      own && (own->lasts_its_weight || own->source.event.period_origin == PeriodOrigin::unknown);
  document.interval = is_made_up ? 0 : std::max<Time>(document.interval, 0);
  const Weighing weighing = weighing_of(document, request);
  Contents contents = own ? own_contents(*own, document, request) : contents_of(document, weighing, request);
  apply_max_gap(request.options, contents.sources[0]);
  return {contents, std::make_unique<FirefoxReader>(request, std::move(document), weighing)};
}

}  // namespace
}  // namespace stackpipe::firefox

void stackpipe::add_firefox_readers(Registry& registry) {
  registry.add(ReaderType{
      .about = {.name = "firefox",
                .summary = "Profiles for the Firefox Profiler, as from Firefox, samply and Vernier",
                .example = "firefox: profile.json.gz",
                .options = {{.name = "inline",
                             .type = OptionType::flag,
                             .default_value = "true",
                             .help = "Whether inlined functions become frames."},
                            symbol_path_option(),
                            max_gap_option()}},
      .sniff = firefox::sniff,
      .open = firefox::open,
      .prepare_input = firefox::prepare_input,
      .sample = R"({"meta": {"preprocessedProfileVersion": 55, "interval": 1},
 "libs": [{"path": "/opt/app"}],
 "threads": [{"name": "app", "pid": "7", "tid": "7", "stringArray": ["main", "parse"],
   "resourceTable": {"lib": [0]}, "funcTable": {"name": [0, 1], "resource": [0, 0]},
   "frameTable": {"func": [0, 1], "address": [4100, 4400]},
   "stackTable": {"frame": [0, 1], "prefix": [null, 0]},
   "samples": {"length": 2, "stack": [0, 1], "timeDeltas": [0, 1], "weight": [1, 3]}}]}
)",
      .is_own_output = own_outputs_start_with(firefox::own_start)});
}
