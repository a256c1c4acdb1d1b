#pragma once

#include <exception>

#include "core/config/pipeline.hpp"
#include "core/engine/settings.hpp"
#include "core/report/report.hpp"

namespace stackpipe {

struct EachOutcome {
  std::string input;
  std::optional<Report> report;
  std::exception_ptr failure;
};

/// Runs a pipeline once for each of `overrides.inputs`, side by side. What is wrong with the pipeline, and
/// two runs that would write one file, are a UsageError before any starts. `tell` is called as each ends, by
/// one thread at a time. The paths in `settings` may have ${input.stem}.
void run_each(const Layers& layers, const Overrides& overrides, const RunSettings& settings,
              const Registry& registry, const std::function<void(const EachOutcome&)>& tell);

}  // namespace stackpipe
