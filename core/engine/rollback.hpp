#pragma once

#include "core/engine/collection.hpp"

namespace stackpipe {

/// Lets an input that fails part-way leave no trace in a collection, but for symbols that nothing refers to.
class Rollback {
 public:
  /// Its samples wait in `waiting_room`, if there is one, until it is kept.
  Rollback(Collection& collection, std::unique_ptr<SampleStore> waiting_room)
      : collection_(collection),
        store_(std::move(waiting_room)),
        sources_(collection.profile.sources.size()),
        metrics_(collection.profile.metrics),
        default_metric_(collection.profile.default_metric),
        totals_(collection.totals),
        baseline_totals_(collection.baseline_totals),
        records_(collection.records),
        inputs_(collection.report.inputs.size()),
        first_skipped_(collection.report.first_skipped.size()),
        tallies_(collection.report.tallies),
        remarks_(collection.report.notes.remarks.size()),
        warnings_(collection.report.notes.warnings.size()) {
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
    collection_.records = records_;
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
  std::size_t sources_;
  std::vector<Metric> metrics_;
  std::size_t default_metric_;
  std::vector<Value> totals_;
  std::vector<Value> baseline_totals_;
  std::uint64_t records_;
  std::size_t inputs_;
  std::size_t first_skipped_;
  std::map<Tally, std::uint64_t> tallies_;
  std::size_t remarks_;
  std::size_t warnings_;
};

}  // namespace stackpipe
