#include "core/files/permissions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "core/error.hpp"
#include "core/files/paths.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

namespace fs = std::filesystem;

struct Route {
  fs::path destination;  ///< Empty for a cycle of links.
  std::vector<fs::path> hidden_steps;
};

/// Follows all links in `path`. `weakly_canonical` will not do: it stops following links at the first part
/// that is missing, and `missing/../link` would pass.
Route route_of(const std::string& path) {
  std::error_code error;
  const fs::path whole = fs::absolute(path, error);
  std::deque<fs::path> rest(whole.begin(), whole.end());
  Route route;
  fs::path& reached = route.destination;
  for (int links_left = 40; !rest.empty();) {
    const fs::path part = rest.front();
    rest.pop_front();
    if (part.empty() || part == ".") continue;
    reached = part == ".." ? reached.parent_path() : reached / part;
    if (part != ".." && part.native().starts_with('.')) route.hidden_steps.push_back(reached);
    if (!fs::is_symlink(reached, error)) continue;
    if (links_left-- == 0) return {};
    const fs::path target = fs::read_symlink(reached, error);
    rest.insert(rest.begin(), target.begin(), target.end());
    reached = reached.parent_path();
  }
  return route;
}

fs::path destination_of(const std::string& path) { return route_of(path).destination; }

bool is_inside(const fs::path& path, const fs::path& folder) {
  return !folder.empty() &&
         std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

/// Whether a route ends in `folder` and passes nothing hidden inside it. `folder` itself may be hidden.
bool is_in_plain_sight(const Route& route, const fs::path& folder) {
  return is_inside(route.destination, folder) &&
         std::ranges::none_of(route.hidden_steps, [&](const fs::path& step) {
           return step != folder && is_inside(step, folder);
         });
}

bool is_standard_stream(const std::string& path) {
  return is_standard_output(path) || path == "/dev/stdin" || path == "/dev/null";
}

/// A descriptor such as /dev/fd/3 is one that the user's shell has opened for the run.
bool is_open_to_pipelines(const std::string& path, const std::vector<std::string>& folders) {
  if (is_standard_stream(path)) return true;
  const Route route = route_of(path);
  if (std::ranges::any_of(folders,
                          [&](const std::string& folder) { return is_in_plain_sight(route, folder); }))
    return true;
  const std::optional<Descriptor> descriptor = descriptor_named_by(path);
  return descriptor && descriptor->is_ours;
}

std::string quoted_for_shell(const std::string& word) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || contains("/._-+:,@", {&c, 1}); };
  return std::ranges::all_of(word, is_plain) ? word : '\'' + replaced(word, "'", R"('\'')") + '\'';
}

}  // namespace

void Permissions::confine_to(const std::string& folder) {
  if (std::error_code ignored; !fs::is_directory(folder, ignored))
    throw UsageError(fmt::format("--confine {}: there is no such folder", printable(folder)));
  confining_folders_.push_back(destination_of(folder));
  allow_path(folder);
}

void Permissions::allow_path(const std::string& path) { allowed_paths_.push_back(destination_of(path)); }

bool Permissions::allows_variable(const std::string& name) const {
  return std::ranges::count(variables_, name) > 0;
}

bool Permissions::allows(const std::string& path) const {
  if (!is_confined() || is_standard_stream(path)) return true;
  const fs::path destination = destination_of(path);
  return std::ranges::any_of(confining_folders_,
                             [&](const std::string& folder) { return is_inside(destination, folder); });
}

std::vector<std::string> Permissions::writable_folders() const {
  std::vector<std::string> folders = allowed_paths_;
  std::error_code ignored;
  folders.push_back(fs::current_path(ignored));
  return folders;
}

bool Permissions::lets_pipeline_read(const std::string& path, const std::string& own_folder) const {
  std::vector<std::string> folders = writable_folders();
  folders.insert(folders.end(), {pipeline_folder_, own_folder});
  return is_open_to_pipelines(path, folders);
}

void Permissions::require(const std::string& path, const std::string& place) const {
  if (allows(path)) return;
  const std::string destination = destination_of(path);
  const bool is_plain = destination.empty() || destination == path;
  throw PlacedError(place, fmt::format("{} is outside the folders of --confine{}", printable(path),
                                       is_plain ? "" : ", at " + printable(destination)));
}

void Permissions::require_pipeline_read(const std::string& path, const std::string& own_folder,
                                        const std::string& place) const {
  if (lets_pipeline_read(path, own_folder)) return;
  throw PlacedError(place, fmt::format("a pipeline may not read {}, which is hidden, or outside the working "
                                       "directory and the pipeline's folder; {}",
                                       printable(path), advice_to_allow(path)));
}

void Permissions::require_pipeline_write(const std::string& path, const std::string& place) const {
  if (is_open_to_pipelines(path, writable_folders())) return;
  throw PlacedError(
      place, fmt::format("a pipeline may not write {}, which is hidden or outside the working directory; {}",
                         printable(path), advice_to_allow(path)));
}

std::string advice_to_allow(const std::string& path) {
  const Route route = route_of(path);
  if (route.destination.empty()) return "its links go in a cycle";
  std::error_code ignored;
  const fs::path folder = route.destination.parent_path();
  const bool takes_folder = !fs::is_directory(route.destination, ignored) && is_in_plain_sight(route, folder);
  const fs::path allowed = takes_folder ? folder : route.destination;
  const fs::path here = fs::current_path(ignored);
  return "if you trust the pipeline, add --allow-path " +
         printable(quoted_for_shell(is_inside(allowed, here) ? allowed.lexically_relative(here) : allowed));
}

}  // namespace stackpipe
