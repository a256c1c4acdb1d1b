#pragma once

#include <map>
#include <vector>

#include "core/component/batch.hpp"
#include "core/load/collection.hpp"
#include "core/load/load.hpp"

namespace stackpipe {

/// Takes batches into a collection, in the order of the input: interns their stacks, keeps the totals within
/// bounds, and records what was skipped.
class Intake {
 public:
  Intake(Collection& collection, const LoadPlan& plan)
      : collection_(collection),
        strict_(plan.strict),
        stores_zero_samples_(plan.stores_zero_samples),
        merges_threads_(plan.merges_threads),
        needs_(plan.needs) {}

  /// `places` has the profile's index of each of the input's metrics. `labels` come from the input's reader
  /// and path.
  void start_input(std::vector<std::size_t> places, const Labels& labels, const Contents& contents);

  // The line indexes of `batch` count from `first_line`.
  void take_samples(const Batch& batch, std::uint64_t first_line);
  void record_skips(const Batch& batch, std::uint64_t first_line);

 private:
  [[gnu::always_inline]] inline bool take_values(std::span<const Value> values, std::uint64_t line);
  [[noreturn]] void refuse_overflow(std::size_t metric, std::uint64_t line) const;
  Source& source_at(SourceId id) { return collection_.profile.sources[index_of(id)]; }
  void count_for_baseline();
  void count_for_own_event(ThreadId thread, std::uint64_t line);

  StackId stack_of(const Batch& batch, std::size_t entry, std::uint64_t line);
  StackId intern(std::span<const FrameId> frames);
  StackId intern(const CallTree& tree, NodeId node);
  [[nodiscard]] std::string place_of(std::uint64_t line) const;

  [[nodiscard]] Squares squares_of(const Record& record) const;
  ThreadId place(ThreadId thread);
  LabelsId relabelled(LabelsId id);

  /// A cached translation of an id, valid only for the input with the number `input`.
  template <typename Id>
  struct Known {
    std::uint64_t input = 0;
    Id id{};
  };

  Collection& collection_;
  bool strict_;
  bool stores_zero_samples_;
  bool merges_threads_;
  const Needs& needs_;
  std::uint64_t inputs_started_ = 0;
  bool has_byte_offsets_ = false;
  bool has_baseline_ = false;
  bool has_events_ = false;
  IdMap<ThreadId, SourceId> sources_of_threads_;
  std::map<std::pair<SourceId, TextId>, ThreadId> threads_by_name_;
  Labels input_labels_;
  std::vector<std::size_t> metric_places_;
  std::optional<DerivedMetric> derived_;
  FingerprintCache<StackId> known_stacks_;
  std::vector<std::pair<FrameId, StackId>> last_path_;  ///< The path of the last stack that missed the cache.
  /// The stack of each node of the input's tree, or empty if not known.
  IdMap<NodeId, StackId> known_nodes_;
  std::vector<NodeId> pending_nodes_;
  IdMap<ThreadId, Known<ThreadId>> known_threads_;
  IdMap<LabelsId, Known<LabelsId>> known_labels_;
  Sample sample_;
};

}  // namespace stackpipe
