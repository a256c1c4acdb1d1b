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
  };

  Contents contents;
  std::map<std::string, Use, std::less<>> uses;  ///< The keys are the names of event types.
  /// The use of wall time samples, if they share the type jdk.ExecutionSample with CPU time samples.
  std::optional<Use> wall_among_execution;
};

/// Throws a RunError if the recording has nothing to read.
EventPlan plan_events(const Survey& survey, const OpenRequest& request);

}  // namespace stackpipe::jfr
