// The tests that every component must pass, whether it is built in or not.
#pragma once

#include "core/component/registry.hpp"
#include "library/plan/settings.hpp"

namespace stackpipe::check {

struct Setup {
  std::string input;  ///< A file to use instead of a reader's sample or the generated profile.
  RunSettings settings;
};

struct Subject {
  std::string kind;  ///< "reader", "filter" or "writer".
  const About* about;
  std::string entry;  ///< The pipeline entry to test: the component's example, or what the user gave.
};

struct Verdict {
  std::string text;
  std::size_t failures = 0;
};

bool names_file(std::string_view target);

/// Each target is a loaded plugin's file or name, or a component as `[kind:]name[=YAML]`. No targets means
/// all components that need no setup. Throws a UsageError for an unknown target.
std::vector<Subject> subjects_named(const std::vector<std::string>& targets, const Setup& setup,
                                    const Registry& registry);

Verdict check_all(const std::vector<Subject>& subjects, const Setup& setup, const Registry& registry);

}  // namespace stackpipe::check
