#pragma once

#include "core/load/intake.hpp"
#include "core/load/read_ahead.hpp"

namespace stackpipe {

/// Adds the collection's current input to it: its sources, its batches in order, and its row in the report.
class InputCommit {
 public:
  InputCommit(const LoadPlan& plan, Collection& collection)
      : plan_(plan), collection_(collection), intake_(collection, plan) {}

  /// Admits the input, unless a checkpoint has done so.
  void begin(const std::string& name, const Contents& contents);
  // The line indexes of `batch` count from `first_line`.
  void record_skips(const Batch& batch, std::uint64_t first_line);
  void add_samples(const Batch& batch, std::uint64_t first_line) { intake_.take_samples(batch, first_line); }
  void end(const Contents& contents, const Notes& notes);

  /// Does all of the steps above for an input that was read ahead.
  void add_whole(const ReadInput& input);

 private:
  [[nodiscard]] const PlannedInput& planned() const { return plan_.inputs[collection_.position.input]; }

  const LoadPlan& plan_;
  Collection& collection_;
  Intake intake_;
};

}  // namespace stackpipe
