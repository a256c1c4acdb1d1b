#pragma once

#include <stackpipe/plugin.h>

#include <string>
#include <vector>

#include "core/component/registry.hpp"

namespace stackpipe::native {

/// Where plugins are looked for, in this order. Of several files with the same name, only the first is used.
struct PluginSearch {
  std::vector<std::string> given{};  ///< Files, or folders of them.
  std::string path{};                ///< Folders with colons between them. Relative ones are not searched.
  std::string home{};                ///< The folder of the program or the library.

  /// The search of `given`, STACKPIPE_PLUGIN_PATH and the folder of `binary`.
  static PluginSearch usual(std::vector<std::string> given, const std::string& binary);
};

/// A YAML plugin declares a format.
bool is_yaml_file(std::string_view path);

/// Returns the `.so` and `.format.yaml` files that a search finds. Warns about path entries that it skips.
std::vector<std::string> find_plugins(const PluginSearch& search, Notes& notes);

/// Loads a plugin, which is never unloaded. Throws a UsageError that names the file if the plugin is invalid.
void load_plugin(const std::string& path, Registry& registry);

/// `plugin` is empty for a built-in component.
void add_component(const sp_component& component, const std::string& plugin, Registry& registry);

/// Registers a plugin that is already in memory.
void add_plugin(const sp_plugin* plugin, const std::string& path, Registry& registry);

}  // namespace stackpipe::native
