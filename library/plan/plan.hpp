#pragma once

#include <vector>

#include "core/write/write.hpp"
#include "library/plan/inputs.hpp"
#include "library/plan/settings.hpp"
#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// A pipeline with its files found and checked, and its needs added up.
struct Plan {
  /// Throws a UsageError where outputs clash with each other or with an input, and a RunError where an input
  /// is missing. `loaded` are the inputs of a profile that has been read already, if that is to be written.
  Plan(const Pipeline& given, RunSettings settings, const Registry& registry,
       const std::vector<PlannedInput>* loaded = nullptr);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  // The results refer to this plan, and must not outlive it.
  [[nodiscard]] LoadPlan loading() const;
  [[nodiscard]] WritePlan writing() const;

  [[nodiscard]] Resources resources() const;

  const Pipeline& given;
  RunSettings settings;  ///< The settings with their defaults filled in.
  const Registry& registry;
  Pipeline pipeline;  ///< The steps that actually run. See `steps_to_run`.
  Notes notes;
  std::vector<PlannedInput> inputs;
  Needs needs;  ///< The needs of all filters and writers, including those that --partial defers.
};

/// The pipeline as it is, or under --partial with the writer `partial` in place of its filters and writers.
Pipeline steps_to_run(Pipeline pipeline, const RunSettings& settings, const Registry& registry);

/// Throws a PlacedError at the first component that needs more than sums of samples.
void require_summable(const Pipeline& pipeline);

/// Throws a PlacedError for what would stop a run whatever its input holds.
void check_without_input(const Pipeline& pipeline);

/// Throws if the plan's filters or writers would give a wrong result for an input, such as a timeline filter
/// for merged stacks. Adds notes on results that would be right but incomplete.
void check_fitness(const std::string& name, const Contents& contents, const Plan& plan, Notes& notes);

// What must hold for a profile and its baseline to compare.

/// Throws a PlacedError at the first writer that needs a baseline.
void refuse_without_baseline(const Pipeline& pipeline);

/// More inputs on one side are pooled into this many runs, so that a fleet compares in bounded memory.
inline constexpr std::size_t most_runs = 100;

void number_runs(const Pipeline& pipeline, std::vector<PlannedInput>& inputs);

/// Refuses a profile and a baseline that share some of their files, and warns if they share all.
void check_sides_differ(const Plan& plan, Notes& notes);

// Splits a run's reading into pieces for other processes or machines, listed in JSON Lines.

/// Returns a line with the workers' pipeline, then a line for each file, or for each range of a file over
/// `piece_size`. Throws a UsageError with the reason if the run cannot be shared out.
std::string split_into_pieces(const Pipeline& pipeline, RunSettings settings, const Registry& registry,
                              std::uint64_t piece_size);

/// Reads a file with some of those lines, or with lines that name the partial results made from them.
std::vector<PlannedInput> read_pieces(const std::string& path, const Pipeline& pipeline);

}  // namespace stackpipe
