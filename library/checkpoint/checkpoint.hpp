#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "core/load/collection.hpp"
#include "library/plan/plan.hpp"

namespace stackpipe {

/// Keeps what has been read in a file, so that a run that is killed can go on from there.
///
/// The file is a line that names it, a version, the pipeline, a mark of each input, the collection, and a
/// hash of all that. Samples that did not fit in memory are in a spool beside it.
class Checkpoint {
 public:
  /// Throws a UsageError if the plan could not be resumed.
  explicit Checkpoint(const Plan& plan);

  /// Creates a new collection's store, and loads the checkpoint into it if one exists. Throws a UsageError if
  /// the checkpoint is damaged, or was made from other inputs or by another pipeline.
  void restore(Collection& collection);

  /// Saves, if the interval has passed since the last time.
  void save_if_due(Collection& collection);

  /// Saves, if the run has taken one interval or more.
  void save_after_reading(Collection& collection);

  void remove() const;

 private:
  using Clock = std::chrono::steady_clock;

  void require_free_spool_path() const;
  void load(std::string_view bytes, Collection& collection) const;
  void check_unchanged(Decoder& in) const;
  void save(Collection& collection);
  [[noreturn]] void refuse(std::string_view cause) const;

  const Plan& plan_;
  std::string path_;
  std::vector<std::string> input_marks_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point saved_ = started_;
};

}  // namespace stackpipe
