#pragma once

#include <string>
#include <vector>

#include "core/config/pipeline.hpp"
#include "core/engine/inputs.hpp"
#include "core/engine/settings.hpp"
#include "core/store/sample_store.hpp"

namespace stackpipe {

/// A pipeline with its files found and its needs added up.
struct Plan {
  /// Throws a UsageError where outputs clash with each other or with an input, and a RunError where an input
  /// is missing.
  Plan(const Pipeline& pipeline, RunSettings settings, const Registry& registry);

  /// A store that gives samples back in an order that meets `order`. It spools to the temporary folder,
  /// unless another is given.
  [[nodiscard]] std::unique_ptr<SampleStore> make_store(Order order,
                                                        const std::string& spool_folder = "") const;

  const Pipeline& pipeline;
  RunSettings settings;  ///< With its defaults worked out.
  const Registry& registry;
  Notes notes;
  std::vector<PlannedInput> inputs;
  Needs needs;                                  ///< Of all filters and writers together.
  const FilterStep* counting_filter = nullptr;  ///< The first that needs sample counts.
  const FilterStep* time_filter = nullptr;      ///< The first that needs consecutive samples.
  /// False where no filter or writer would use a sample that has 0 of the default metric.
  bool stores_zero_samples = true;
};

/// Which of a profile's metrics a writer shows. Throws a UsageError if it names none of them.
std::size_t metric_for(const WriterStep& writer, const Profile& profile);

/// Throws a PlacedError at the first component that needs more than sums of samples.
void require_summable(const Pipeline& pipeline);

/// Throws a PlacedError for what would stop a run whatever its input holds.
void check_without_input(const Pipeline& pipeline);

}  // namespace stackpipe
