#pragma once

#include <stackpipe/plugin.h>

#include <string>
#include <vector>

#include "core/component/registry.hpp"

namespace stackpipe::native {

/// Where plugins are looked for, in this order. Of files with one name, only the first counts.
struct PluginSearch {
  std::vector<std::string> given{};  ///< Files, or folders of them.
  std::string path{};                ///< Folders with colons between them. Relative ones are not searched.
  std::string home{};                ///< The folder of the program or the library.

  /// With STACKPIPE_PLUGIN_PATH, and the folder of `binary`.
  static PluginSearch usual(std::vector<std::string> given, const std::string& binary);
};

/// Such a plugin declares a format.
bool is_yaml_file(std::string_view path);

/// The `.so` and `.format.yaml` files that a search finds. Entries that it passes over are warned of.
std::vector<std::string> find_plugins(const PluginSearch& search, Notes& notes);

/// Loads a plugin for good. Throws a UsageError that names the file if it is not fit.
void load_plugin(const std::string& path, Registry& registry);

/// With an empty `plugin`, it is a built-in component.
void add_component(const sp_component& component, const std::string& plugin, Registry& registry);

/// For a plugin that is in memory already.
void add_plugin(const sp_plugin* plugin, const std::string& path, Registry& registry);

}  // namespace stackpipe::native
