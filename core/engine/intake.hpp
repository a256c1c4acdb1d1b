#pragma once

#include <vector>

#include "core/component/batch.hpp"
#include "core/engine/collection.hpp"
#include "core/engine/plan.hpp"

namespace stackpipe {

/// Takes batches into a collection, in the order of the input: interns their stacks, keeps the totals within
/// bounds, and books what was skipped.
class Intake {
 public:
  Intake(Collection& collection, const Plan& plan)
      : collection_(collection), strict_(plan.settings.strict), keeps_labels_(plan.needs.labels) {}

  /// For each metric of the input that is now read, its place in the profile.
  void use_metrics(std::vector<std::size_t> places);

  /// The line indexes of `batch` count from `first_line`.
  void take(const Batch& batch, std::uint64_t first_line);

  /// Takes only its counts of lines, skips and tallies.
  void book_skips(const Batch& batch, std::uint64_t first_line);

 private:
  bool take_values(std::span<const Value> values, std::uint64_t line);

  StackId intern(std::span<const FrameId> frames);

  Collection& collection_;
  bool strict_;
  bool keeps_labels_;
  std::vector<std::size_t> metric_places_;
  FingerprintCache<StackId> known_stacks_;
  std::vector<std::pair<FrameId, StackId>> last_path_;  ///< Of the last stack that was not known.
  IdMap<ThreadId, char> known_threads_;
  Sample sample_;
};

}  // namespace stackpipe
