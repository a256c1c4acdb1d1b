#pragma once

#include <deque>

#include "core/component/step.hpp"
#include "core/load/collection.hpp"
#include "core/store/resources.hpp"

namespace stackpipe {

/// The filters and writers that a loaded profile goes through.
struct WritePlan {
  const std::vector<FilterStep>& filters;
  const std::vector<WriterStep>& writers;
  Needs needs;
  Resources resources;
  std::string pipeline_hash;
  ProgressSink on_progress{};  ///< Progress is counted in samples.
  std::function<std::optional<Recipe>(const WriterStep&)> recipe_for{};
};

/// Filters and writes a collection. Each writer fills the output at its own index, which the caller then
/// publishes. Returns the collection's report, with `notes` and the effects of these steps added.
///
/// `samples` are the collection's. They are freed before the writers finish, unless the caller keeps them.
Report write_outputs(const WritePlan& plan, Collection& collection, std::shared_ptr<SampleStore> samples,
                     const Notes& notes, std::deque<Output>& outputs);

/// Returns the index of the metric that a writer shows. Throws a UsageError if the profile lacks it.
std::size_t metric_for(const WriterStep& writer, const ProfileTables& profile);

}  // namespace stackpipe
