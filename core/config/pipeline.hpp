#pragma once

#include <string>
#include <vector>

#include "core/component/registry.hpp"

namespace stackpipe {

/// A component with valid options. It must not outlive the registry.
template <typename Type>
struct Step {
  const Type* type;
  Options options;
};

struct ReaderStep : Step<ReaderType> {
  bool is_baseline = false;

  /// A program that is given no path may well make its samples from nothing.
  [[nodiscard]] bool needs_no_input() const { return type->about.runs_programs && !options.is_given("path"); }
};
using FilterStep = Step<FilterType>;

struct WriterStep : Step<WriterType> {
  std::vector<FilterStep> filters;
};

/// A checked pipeline, with at least one reader and one writer.
struct Pipeline {
  std::vector<ReaderStep> readers;  ///< The baseline's come last.
  std::vector<FilterStep> filters;
  std::vector<WriterStep> writers;
  std::string file;  ///< What it was read from, if anything.
};

/// What the command line changes in a pipeline.
struct Overrides {
  std::vector<std::string> inputs;    ///< If any, they replace the first reader's path.
  std::vector<std::string> settings;  ///< Each such as `writers.0.title=X`.
};

/// The arguments of `convert`. Components are `name` or `name=YAML`.
struct Conversion {
  std::string from;
  std::vector<std::string> filters;
  std::string to;
  std::vector<std::string> outputs;
  std::string baseline{};  ///< A path, read as the inputs are.
};

// Each of these throws a UsageError that gives the place and the cause of the first mistake.

Pipeline load_pipeline(const std::string& path, const Overrides& overrides, const Registry& registry);

/// `origin` stands for the file in messages.
Pipeline parse_pipeline(std::string_view yaml, const std::string& origin, const Overrides& overrides,
                        const Registry& registry);

Pipeline conversion_pipeline(const Conversion& conversion, const Overrides& overrides,
                             const Registry& registry);

}  // namespace stackpipe
