#pragma once

#include <string>
#include <vector>

#include "core/component/step.hpp"
#include "pipeline/layers.hpp"

namespace stackpipe {

/// A checked pipeline, with at least one reader and one writer.
struct Pipeline {
  std::vector<std::string> plugins{};
  std::vector<ReaderStep> readers{};  ///< The baseline's readers come last.
  std::vector<FilterStep> filters{};
  std::vector<WriterStep> writers{};
  std::vector<std::string> files{};  ///< The pipeline's files. The last extends the others.
  std::vector<std::string> warnings{};
  Limits limits{};
  std::vector<std::string> input_lists{};  ///< As in Overrides.
  std::set<std::string> environment{};     ///< The environment variables that the pipeline uses.
  Permissions permissions{};
  std::vector<std::string> formats{};              ///< The names of the formats that the pipeline declares.
  std::shared_ptr<const Registry> own_registry{};  ///< The registry with `formats` added, if there are any.

  [[nodiscard]] const Registry& components(const Registry& others) const {
    return own_registry ? *own_registry : others;
  }

  /// Calls `visit` with every reader, filter and writer.
  template <typename Visit>
  void for_each_step(Visit visit) const {
    for (const ReaderStep& step : readers) visit(step);
    for (const FilterStep& step : filters) visit(step);
    for (const WriterStep& step : writers) {
      visit(step);
      for (const FilterStep& own : step.filters) visit(own);
    }
  }
};

/// Changes a pipeline once it is merged, before its variables are filled in.
using Adjust = std::function<void(Tree&, const Registry&, Mistakes&)>;

// Each of these throws a UsageError that gives the place and the cause of every mistake.

Pipeline resolve_pipeline(const Layers& layers, const Overrides& overrides, const Registry& installed,
                          const Adjust& adjust = {});

Pipeline load_pipeline(const std::string& path, const Overrides& overrides, const Registry& registry);

/// `origin` stands for the file in messages.
Pipeline parse_pipeline(std::string_view yaml, const std::string& origin, const Overrides& overrides,
                        const Registry& registry);

/// Returns 16 hex digits that are equal for pipelines that treat samples alike, however they were written.
/// The hash covers the filters and non-default options, except paths and options of appearance. It ignores
/// which format is read, and writers that have no such options.
std::string hash_of(const Pipeline& pipeline, const Registry& installed);

/// For a reader that detects formats, returns the versions of the user's declared formats that it may pick.
std::string detectable_formats(const ReaderStep& reader, const Registry& registry);

}  // namespace stackpipe
