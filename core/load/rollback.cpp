#include "core/load/rollback.hpp"

namespace stackpipe {
namespace {

/// A snapshot of all that reading one input changes.
class Rollback {
 public:
  /// If `held` is given, new samples go there until `keep` is called.
  Rollback(Collection& collection, std::unique_ptr<SampleStore> held)
      : collection_(collection), store_(std::move(held)) {
    if (store_) store_.swap(collection.store);
  }

  void keep() {
    if (!store_) return;
    collection_.store->replay([&](const Sample& sample) { store_->add(sample); });
    collection_.store = std::move(store_);
  }

  void undo() {
    if (store_) collection_.store = std::move(store_);
    collection_.profile.sources.resize(sources_);
    collection_.profile.metrics = metrics_;
    collection_.profile.default_metric = default_metric_;
    collection_.totals = totals_;
    collection_.baseline_totals = baseline_totals_;
    collection_.other_event_samples = other_event_samples_;
    collection_.records = records_;
    collection_.weighings.resize(weighings_);
    Report& report = collection_.report;
    report.inputs.resize(inputs_);
    report.first_skipped.resize(first_skipped_);
    report.tallies = tallies_;
    report.notes.remarks.resize(remarks_);
    report.notes.warnings.resize(warnings_);
  }

 private:
  Collection& collection_;
  std::unique_ptr<SampleStore> store_;
  std::size_t sources_ = collection_.profile.sources.size();
  std::vector<Metric> metrics_ = collection_.profile.metrics;
  std::size_t default_metric_ = collection_.profile.default_metric;
  std::vector<Value> totals_ = collection_.totals;
  std::vector<Value> baseline_totals_ = collection_.baseline_totals;
  std::vector<Value> other_event_samples_ = collection_.other_event_samples;
  std::uint64_t records_ = collection_.records;
  std::size_t weighings_ = collection_.weighings.size();
  std::size_t inputs_ = collection_.report.inputs.size();
  std::size_t first_skipped_ = collection_.report.first_skipped.size();
  std::map<Tally, std::uint64_t> tallies_ = collection_.report.tallies;
  std::size_t remarks_ = collection_.report.notes.remarks.size();
  std::size_t warnings_ = collection_.report.notes.warnings.size();
};

/// False for a full disk, a limit on the whole run, and inputs that cannot be merged.
bool is_fault_of_input(const RunError& error, bool is_entered) {
  const auto* const limit = dynamic_cast<const LimitError*>(&error);
  const bool is_our_disk = is_entered && dynamic_cast<const SystemError*>(&error) != nullptr;
  return !is_our_disk && (limit == nullptr || !limit->is_of_run()) &&
         dynamic_cast<const MergeError*>(&error) == nullptr;
}

}  // namespace

void read_or_leave_out(const LoadPlan& plan, Collection& collection, bool is_parsed,
                       const std::function<void()>& read) {
  const PlannedInput& input = plan.inputs[collection.position.input];
  if (!input.may_be_left_out) return read();
  Rollback rollback(collection, is_parsed ? nullptr : plan.resources.make_store(plan.needs.is_ordered()));
  try {
    read();
    rollback.keep();
  } catch (const RunError& error) {
    if (!is_fault_of_input(error, collection.position.is_entered)) throw;
    rollback.undo();
    std::string_view cause = error.what();
    collection.report.unreadable.push_back({input.path, std::string(take_until(cause, '\n')), input.reader});
  }
}

}  // namespace stackpipe
