#pragma once

#include "pipeline/entries.hpp"

namespace stackpipe {

/// What the command line changes in a pipeline.
struct Overrides {
  std::vector<std::string> inputs{};       ///< If any, they replace the first reader's path.
  std::vector<std::string> settings{};     ///< Each such as `writers.0.title=X`.
  std::vector<std::string> vars{};         ///< Each such as `name=value`.
  std::vector<std::string> baseline{};     ///< As `inputs`, for the baseline.
  std::vector<std::string> outputs{};      ///< Each is for the writer that its ending names.
  const Tree* more_vars = nullptr;         ///< A map whose `vars` come after those of the files.
  bool leaves_input_open = false;          ///< ${input.stem} and the like are not expanded.
  std::vector<std::string> input_lists{};  ///< The files that listed some of `inputs`.
  Permissions permissions{};
  std::string compare{};  ///< The option `compare` of every writer that has it.
};

/// Applies each `--set PATH=VALUE`. Values may use variables if `home`, which is their ${here}, is not empty.
void apply_settings(Tree& pipeline, const std::vector<std::string>& settings, const std::string& home,
                    const Registry& registry, Mistakes& mistakes);

/// Puts the inputs, the baseline and the outputs in place. Disabled entries must have been removed.
void apply_paths(Tree& pipeline, const Overrides& overrides, const Registry& registry, Mistakes& mistakes);

/// Applies `--compare`. The outputs must be in place.
void apply_compare(Tree& pipeline, const std::string& compare, const Registry& registry, Mistakes& mistakes);

/// Throws for an `-o` whose ending names no writer. `advice` suggests an alternative.
[[noreturn]] void reject_ending(const std::string& place, const std::string& advice,
                                const Registry& registry);

}  // namespace stackpipe
