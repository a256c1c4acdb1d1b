#pragma once

#include "core/config/pipeline.hpp"

namespace stackpipe {

/// The arguments of `convert`. Components are `name` or `name=YAML`.
struct Conversion {
  std::string from;
  std::vector<std::string> filters;
  std::string to;
  std::vector<std::string> outputs;
  std::string baseline{};  ///< A path, read as the inputs are.
  std::string metric{};    ///< For each writer that names none itself.
  std::string
      pipeline{};  ///< A file or a preset whose filters come first. Without `from`, its reader serves.
};

/// Throws a UsageError that gives the place and the cause of every mistake.
Pipeline conversion_pipeline(const Conversion& conversion, Overrides overrides, const Registry& registry);

}  // namespace stackpipe
