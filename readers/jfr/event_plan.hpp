#pragma once

#include "readers/jfr/survey.hpp"
#include "readers/jfr/weights.hpp"

namespace stackpipe::jfr {

/// Which source and metric each type of event goes to.
struct EventPlan {
  struct Use {
    std::size_t source = 0;
    std::optional<Weight> weight{};
    std::size_t metric = 0;  ///< The metric for the event's weight or time; 0 if it is only counted.
    Time time_of_sample = 0;
    bool has_changing_period = false;
    bool is_malloc = false;  ///< This and `is_free` are set only if there is a `leaked_metric`.
    bool is_free = false;
  };

  Contents contents;
  std::map<std::string, Use, std::less<>> uses;  ///< The keys are the names of event types.
  /// The use of wall time samples, if they share the type jdk.ExecutionSample with CPU time samples.
  std::optional<Use> wall_among_execution;
  /// The metric for the mallocs that were never freed, if the recording has both kinds of event.
  std::optional<std::size_t> leaked_metric;
};

/// Throws a RunError if the recording has nothing to read.
EventPlan plan_events(const Survey& survey, const OpenRequest& request);

}  // namespace stackpipe::jfr
