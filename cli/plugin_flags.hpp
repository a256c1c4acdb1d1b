#pragma once

#include "cli/command.hpp"
#include "core/component/registry.hpp"

namespace stackpipe::cli {

/// The components that a command works with: the built-in ones and those of plugins.
struct PluginFlags {
  std::vector<std::string> given;

  std::vector<Parameter> parameters();

  /// Loads the plugins, and prints any warnings about where they are looked for.
  [[nodiscard]] Registry load() const;
};

}  // namespace stackpipe::cli
