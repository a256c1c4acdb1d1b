#include "core/load/load.hpp"

#include "core/calls/call_assembler.hpp"
#include "core/load/admission.hpp"
#include "core/load/intake.hpp"
#include "core/load/measures.hpp"
#include "core/load/read_ahead.hpp"
#include "core/load/rollback.hpp"
#include "core/load/thresholds.hpp"

namespace stackpipe {
namespace {

/// Rows of one file's ranges are merged, and their edges show whether one is missing.
void mark_as_piece(Report::Input& input, const std::string& path, const PlannedInput::Range& range) {
  input.name = path;
  input.is_piece = true;
  if (range.start < range.end) input.range_edges = {{range.start, 1}, {range.end, -1}};
}

/// Reads the inputs in order, starting at the collection's position.
class Collector {
 public:
  Collector(const LoadPlan& plan, Collection& collection, const std::function<void()>& on_pause)
      : plan_(plan),
        collection_(collection),
        position_(collection.position),
        on_pause_(on_pause),
        intake_(collection, plan) {
    const auto& inputs = plan.inputs;
    if (std::ranges::all_of(inputs, [](const PlannedInput& input) { return input.size.has_value(); })) {
      for (const PlannedInput& input : inputs) total_bytes_ += input.size.value_or(0);
    }
  }

  void read_all() {
    // Skip read-ahead after a call log: the next file is probably one too, and would be opened twice.
    for (bool was_call_log = false; position_.input < plan_.inputs.size();) {
      if (!was_call_log && !position_.is_entered && is_worth_reading_ahead(plan_, position_.input) &&
          is_worth_reading_ahead(plan_, position_.input + 1)) {
        read_ahead(plan_, position_.input, collection_.profile.symbols, [&](const ReadInput& input) {
          read_or_leave_out(plan_, collection_, true, [&] { add_whole(input); });
          move_to_next_input();
        });
        if (position_.input == plan_.inputs.size()) break;
      }
      read_or_leave_out(plan_, collection_, false, [&] { was_call_log = read_input().call_log.has_value(); });
      move_to_next_input();
    }
  }

 private:
  using Offset = InputReading::Offset;

  [[nodiscard]] const PlannedInput& planned() const { return plan_.inputs[position_.input]; }

  Contents read_input() {
    InputReading reading(plan_, planned(), collection_.profile.symbols);
    const Contents& contents = reading.contents();
    const auto resume_at =
        position_.is_entered ? std::optional(Offset{position_.text_bytes, position_.lines}) : std::nullopt;
    collection_.report.notes.add_all(reading.notes);
    begin(reading.name(), contents);
    contents.call_log ? read_calls(reading, *contents.call_log) : read_samples(reading, resume_at);
    end(contents, reading.notes);
    return contents;
  }

  void read_samples(InputReading& reading, std::optional<Offset> resume_at) {
    const bool may_pause = on_pause_ && !planned().may_be_left_out;
    reading.read(plan_.resources.jobs, resume_at,
                 [&](const Batch& batch, std::uint64_t first_line, std::optional<Offset> next) {
                   record_skips(batch, first_line);
                   intake_.take_samples(batch, first_line);
                   note_progress(reading, next);
                   if (!next || !may_pause) return;
                   position_.text_bytes = next->text_bytes;
                   position_.lines = next->lines;
                   on_pause_();
                 });
  }

  /// A call log is never checkpointed midway, because no sample is known until all events are.
  void read_calls(InputReading& reading, const CallLog& log) {
    CallAssembler calls(log, plan_.limits, plan_.resources, collection_.profile.symbols);
    reading.read(plan_.resources.jobs, std::nullopt,
                 [&](const Batch& batch, std::uint64_t first_line, std::optional<Offset> next) {
                   record_skips(batch, first_line);
                   calls.take_events(batch, first_line);
                   note_progress(reading, next);
                 });
    const bool keeps_instants = plan_.stores_zero_samples || collection_.profile.default_metric == 0;
    calls.assemble(reading.name(), keeps_instants, [&](const Batch& batch) {
      record_skips(batch, 0);
      intake_.take_samples(batch, 0);
      show_progress();
    });
  }

  /// Admits the input, unless a checkpoint has done so.
  void begin(const std::string& name, const Contents& contents) {
    if (!position_.is_entered) admit_input(name, contents, plan_, collection_);
    position_.is_entered = true;
    std::vector<std::size_t> places = metric_places(contents, collection_.profile);
    // A position restored from a checkpoint must match the input.
    if (!contents.sources.empty())
      Decoder::require(position_.sources.size() == contents.sources.size() &&
                       std::ranges::max(places) < collection_.profile.metrics.size());
    intake_.start_input(std::move(places), planned().labels, contents);
  }

  void record_skips(const Batch& batch, std::uint64_t first_line) {
    intake_.record_skips(batch, first_line);
    check_not_plainly_wrong(collection_.report, plan_.readers[planned().reader].options);
  }

  /// Gives the input its row in the report.
  void end(const Contents& contents, const Notes& notes) {
    Report& report = collection_.report;
    report.notes.add_all(notes);
    if (report.inputs.back().records == 0 && !contents.history && !planned().range)
      fail_without_samples(report, report.inputs.back());
    Report::Input input = std::move(report.inputs.back());
    report.inputs.pop_back();
    if (contents.history) return report.absorb(contents.history->report, input);
    input.is_cut = input.is_cut || notes.says_input_is_cut;
    if (const auto& range = planned().range) mark_as_piece(input, planned().path, *range);
    report.add_input(std::move(input));
  }

  /// Takes all the steps for an input that was read ahead.
  void add_whole(const ReadInput& input) {
    if (input.failure) std::rethrow_exception(input.failure);
    begin(input.name, input.contents);
    for (const auto& [batch, first_line] : input.batches) record_skips(batch, first_line);
    for (const auto& [batch, first_line] : input.batches) intake_.take_samples(batch, first_line);
    end(input.contents, input.notes);
  }

  void move_to_next_input() {
    collection_.stored_bytes += planned().size.value_or(0);
    const std::size_t next = position_.input + 1;
    const bool ends_reader = next == plan_.inputs.size() || plan_.inputs[next].reader != planned().reader;
    if (ends_reader && plan_.checks_thresholds) check_thresholds(collection_.report, planned().reader, plan_);
    position_ = {.input = next};
    show_progress();
    if (on_pause_ && next < plan_.inputs.size()) on_pause_();
  }

  void note_progress(const InputReading& reading, std::optional<Offset> next) {
    position_.stored_bytes =
        next && reading.input().is_plain() ? next->text_bytes : reading.input().stored_bytes_read();
    show_progress();
  }

  void show_progress() const {
    if (plan_.on_progress) plan_.on_progress(collection_.stored_bytes + position_.stored_bytes, total_bytes_);
  }

  const LoadPlan& plan_;
  Collection& collection_;
  Collection::Position& position_;
  const std::function<void()>& on_pause_;
  Intake intake_;
  std::uint64_t total_bytes_ = 0;
};

}  // namespace

void load_inputs(const LoadPlan& plan, Collection& collection, const std::function<void()>& on_pause) {
  Symbols& symbols = collection.profile.symbols;
  // Labels and addresses that nothing needs would fill memory, and keep equal stacks from merging.
  symbols.keep_only_labels(plan.needs.labels);
  symbols.keep_locations(plan.needs.keeps_addresses());
  LoadPlan own_plan = plan;
  own_plan.cache = std::make_shared<InputCache>();
  Collector(own_plan, collection, on_pause).read_all();
  symbols.keep_only_labels(WantedLabels::all());
  symbols.keep_locations(true);
}

void finish_loading(const LoadPlan& plan, Collection& collection) {
  join_metrics(plan, collection);
  const ProfileTables& profile = collection.profile;
  collection.baseline_totals.resize(profile.metrics.size());
  Report& report = collection.report;
  for (std::size_t i = 0; i < profile.metrics.size(); ++i) {
    report.totals.push_back({profile.metrics[i], profile.unit_of(i),
                             collection.totals[i] - collection.baseline_totals[i],
                             collection.baseline_totals[i]});
  }
  report.default_metric = profile.default_metric;
}

}  // namespace stackpipe
