#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <set>

#include "core/error.hpp"
#include "core/files/paths.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "plugins/native/loader.hpp"

namespace stackpipe::native {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> plugins_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".so" ||
        (is_yaml_file(entry.path().string()) && entry.path().stem().extension() == ".format"))
      files.push_back(entry.path());
  }
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
    throw UsageError(
        fmt::format("cannot look for plugins in {}: {}", printable(folder.string()), error.message()));
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace

bool is_yaml_file(std::string_view path) {
  const std::string lower = to_lower(path);
  return lower.ends_with(".yaml") || lower.ends_with(".yml");
}

PluginSearch PluginSearch::usual(std::vector<std::string> given, const std::string& binary) {
  std::error_code unknown;
  return {std::move(given), environment_value("STACKPIPE_PLUGIN_PATH"),
          fs::canonical(binary, unknown).parent_path()};
}

std::vector<std::string> find_plugins(const PluginSearch& search, Notes& notes) {
  std::vector<std::string> found;
  std::set<fs::path> names;
  const auto add_folder = [&](const fs::path& folder) {
    for (const fs::path& file : plugins_in(folder)) {
      if (names.insert(file.filename()).second) found.push_back(file.lexically_normal());
    }
  };
  std::error_code ignored;
  for (const std::string& given : search.given) {
    if (!fs::exists(given, ignored))
      throw UsageError(fmt::format("--plugin {}: there is no such file or folder", printable(given)));
    // Mistakes in a format are shown with the path as it was given.
    const fs::path path = is_yaml_file(given) ? fs::path(given) : fs::absolute(given).lexically_normal();
    if (!fs::is_directory(path, ignored)) {
      names.insert(path.filename());
      if (std::find(found.begin(), found.end(), path) == found.end()) found.push_back(path);
    } else if (plugins_in(path).empty()) {
      throw UsageError(
          fmt::format("--plugin {}: the folder has no .so or .format.yaml file", printable(given)));
    } else {
      add_folder(path);
    }
  }
  for (std::string_view rest = search.path; !rest.empty();) {
    const std::string_view folder = take_until(rest, ':');
    if (folder.empty()) continue;
    // A relative path would depend on the working directory, which may be untrusted.
    if (folder.starts_with('/') && !fs::is_regular_file(folder, ignored)) {
      add_folder(folder);
    } else {
      notes.warn(
          fmt::format("STACKPIPE_PLUGIN_PATH takes the absolute paths of folders, so {} is not searched",
                      in_quotes(folder)));
    }
  }
  if (!search.home.empty()) {
    add_folder(fs::path(search.home) / "plugins");
    add_folder(fs::path(search.home) / "../lib/stackpipe/plugins");
  }
  return found;
}

}  // namespace stackpipe::native
