#include "core/engine/collector.hpp"

#include "core/engine/admission.hpp"
#include "core/engine/call_assembler.hpp"
#include "core/engine/intake.hpp"
#include "core/engine/read_ahead.hpp"
#include "core/engine/rollback.hpp"
#include "core/engine/thresholds.hpp"
#include "core/partial/partial.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

class Collector {
 public:
  Collector(const Plan& plan, Collection& collection, const std::function<void()>& on_pause)
      : plan_(plan),
        collection_(collection),
        report_(collection.report),
        position_(collection.position),
        on_pause_(on_pause),
        intake_(collection, plan) {
    const auto& inputs = plan.inputs;
    if (std::ranges::all_of(inputs, [](const PlannedInput& input) { return input.size.has_value(); })) {
      for (const PlannedInput& input : inputs) total_bytes_ += input.size.value_or(0);
    }
  }

  void read_all() {
    for (bool suits_ahead = true; position_.input < plan_.inputs.size();) {
      if (suits_ahead && !position_.is_entered && is_worth_reading_ahead(plan_, position_.input) &&
          is_worth_reading_ahead(plan_, position_.input + 1)) {
        read_ahead(plan_, position_.input, collection_.profile.symbols,
                   [&](const ReadInput& input) { go_through(true, [&] { commit(input); }); });
        if (position_.input == plan_.inputs.size()) break;
      }
      // Logs of calls come in company, and to read each ahead would only be to open it twice.
      go_through(false, [&] { suits_ahead = !read_alone().call_log; });
    }
  }

 private:
  [[nodiscard]] const PlannedInput& planned() const { return plan_.inputs[position_.input]; }
  [[nodiscard]] const Options& options() const { return plan_.pipeline.readers[planned().reader].options; }
  [[nodiscard]] bool may_be_unreadable() const {
    return options().number("max_unreadable") > 0 && !planned().range &&
           !partial::is_named_so(planned().path);
  }

  /// Takes one input, all of it or none, and moves on. With `is_parsed`, it has no failure left after its
  /// first sample is stored.
  void go_through(bool is_parsed, const std::function<void()>& take_input) {
    std::optional<Rollback> rollback;
    if (may_be_unreadable())
      rollback.emplace(collection_, is_parsed ? nullptr : plan_.make_store(plan_.needs.order));
    try {
      take_input();
      if (rollback) rollback->keep();
    } catch (const RunError& error) {
      const bool is_our_disk = position_.is_entered && dynamic_cast<const SystemError*>(&error) != nullptr;
      const auto* const limit = dynamic_cast<const LimitError*>(&error);
      if (!rollback || is_our_disk || (limit != nullptr && limit->is_of_run()) ||
          dynamic_cast<const MergeError*>(&error) != nullptr)
        throw;
      rollback->undo();
      calls_.reset();
      std::string_view cause = error.what();
      report_.unreadable.push_back({planned().path, std::string(take_until(cause, '\n')), planned().reader});
    }
    collection_.stored_bytes += planned().size.value_or(0);
    const std::size_t next = position_.input + 1;
    const bool ends_reader = next == plan_.inputs.size() || plan_.inputs[next].reader != planned().reader;
    // Those of a partial result hold when it is merged.
    if (ends_reader && plan_.settings.partial_path.empty())
      check_thresholds(report_, planned().reader, plan_);
    position_ = {.input = next};
    show_progress(0);
    if (on_pause_ && next < plan_.inputs.size()) on_pause_();
  }

  void commit(const ReadInput& input) {
    if (input.failure) std::rethrow_exception(input.failure);
    enter(input.name, input.contents);
    for (const auto& [batch, first_line] : input.batches) book(batch, first_line);
    for (const auto& [batch, first_line] : input.batches) intake_.take_samples(batch, first_line);
    leave(input.contents, input.notes);
  }

  Contents read_alone() {
    InputReading reading(plan_, planned(), collection_.profile.symbols);
    const Contents& contents = reading.contents();
    const auto from = position_.is_entered
                          ? std::optional(InputReading::Offset{position_.text_bytes, position_.lines})
                          : std::nullopt;
    report_.notes.add_all(reading.notes);
    enter(reading.name(), contents);
    if (contents.call_log) calls_.emplace(*contents.call_log, plan_, collection_.profile.symbols);
    reading.read(plan_.settings.jobs, from,
                 [&](const Batch& batch, std::uint64_t first_line, std::optional<InputReading::Offset> next) {
                   book(batch, first_line);
                   calls_ ? calls_->take_events(batch, first_line) : intake_.take_samples(batch, first_line);
                   position_.stored_bytes = next && reading.input().is_plain()
                                                ? next->text_bytes
                                                : reading.input().stored_bytes_read();
                   show_progress(position_.stored_bytes);
                   if (!next || !on_pause_ || calls_ || may_be_unreadable()) return;
                   position_.text_bytes = next->text_bytes;
                   position_.lines = next->lines;
                   on_pause_();
                 });
    if (calls_) assemble_calls(*calls_);
    calls_.reset();
    leave(contents, reading.notes);
    return contents;
  }

  void enter(const std::string& name, const Contents& contents) {
    if (!position_.is_entered) admit_input(name, contents, plan_, collection_);
    position_.is_entered = true;
    std::vector<std::size_t> places = metric_places(contents, collection_.profile);
    // What a checkpoint says of an input must fit it.
    if (!contents.sources.empty())
      Decoder::require(position_.sources.size() == contents.sources.size() &&
                       std::ranges::max(places) < collection_.profile.metrics.size());
    intake_.start_input(std::move(places), planned().labels);
  }

  void book(const Batch& batch, std::uint64_t first_line) {
    intake_.record_skips(batch, first_line);
    check_not_plainly_wrong(report_, options());
  }

  void leave(const Contents& contents, const Notes& notes) {
    report_.notes.add_all(notes);
    Report::Input input = std::move(report_.inputs.back());
    if (input.records == 0 && !contents.history && !planned().range)
      fail_without_samples(report_, report_.inputs.back() = input);
    report_.inputs.pop_back();
    if (contents.history) return report_.absorb(contents.history->report, input.reader, input.is_baseline);
    if (const auto& range = planned().range) {
      input.name = planned().path;
      input.is_piece = true;
      if (range->start < range->end) input.range_edges = {{range->start, 1}, {range->end, -1}};
    }
    report_.add_input(std::move(input));
  }

  void show_progress(std::uint64_t bytes_of_input) const {
    if (plan_.settings.on_progress)
      plan_.settings.on_progress(
          {Progress::Phase::reading, collection_.stored_bytes + bytes_of_input, total_bytes_});
  }

  void assemble_calls(CallAssembler& calls) {
    const auto take = [&](const Batch& batch) {
      intake_.record_skips(batch, 0);
      intake_.take_samples(batch, 0);
    };
    Batch batch;
    batch.drain_with(take);
    try {
      calls.assemble(batch);
    } catch (const LimitError& error) {
      throw error.at(printable(report_.inputs.back().name));
    }
    take(batch);
  }

  const Plan& plan_;
  Collection& collection_;
  Report& report_;
  Collection::Position& position_;
  const std::function<void()>& on_pause_;
  Intake intake_;
  std::optional<CallAssembler> calls_;  ///< While a log of calls is read.
  std::uint64_t total_bytes_ = 0;
};

}  // namespace

void collect(const Plan& plan, Collection& collection, const std::function<void()>& on_pause) {
  collection.report.notes.add_all(plan.notes);
  // Labels that nothing needs would fill memory, and keep equal stacks from merging.
  if (!plan.needs.labels) collection.profile.symbols.keep_only_labels(plan.needs.label_keys);
  Collector(plan, collection, on_pause).read_all();
  collection.profile.symbols.keep_only_labels(std::nullopt);
}

}  // namespace stackpipe
