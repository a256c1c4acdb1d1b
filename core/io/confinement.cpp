#include "core/io/confinement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "core/error.hpp"
#include "core/io/paths.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

namespace fs = std::filesystem;

/// Empty for a cycle of links. `weakly_canonical` will not do: it stops following links at the first part
/// that is missing, and `missing/../link` would pass.
fs::path destination_of(const std::string& path) {
  std::error_code error;
  const fs::path whole = fs::absolute(path, error);
  std::deque<fs::path> rest(whole.begin(), whole.end());
  fs::path reached;
  for (int links_left = 40; !rest.empty();) {
    const fs::path part = rest.front();
    rest.pop_front();
    if (part.empty() || part == ".") continue;
    reached = part == ".." ? reached.parent_path() : reached / part;
    if (!fs::is_symlink(reached, error)) continue;
    if (links_left-- == 0) return {};
    const fs::path target = fs::read_symlink(reached, error);
    rest.insert(rest.begin(), target.begin(), target.end());
    reached = reached.parent_path();
  }
  return reached;
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

}  // namespace

void Confinement::add_folder(const std::string& folder) {
  if (std::error_code ignored; !fs::is_directory(folder, ignored))
    throw UsageError(fmt::format("--confine {}: there is no such folder", printable(folder)));
  folders_.push_back(destination_of(folder));
}

bool Confinement::allows_variable(const std::string& name) const {
  return !is_on() || std::ranges::count(variables_, name) > 0;
}

bool Confinement::allows(const std::string& path) const {
  if (!is_on() || is_standard_output(path) || path == "/dev/stdin" || path == "/dev/null") return true;
  const fs::path destination = destination_of(path);
  return std::ranges::any_of(folders_,
                             [&](const std::string& folder) { return is_inside(destination, folder); });
}

void Confinement::require(const std::string& path, const std::string& place) const {
  if (allows(path)) return;
  const std::string destination = destination_of(path);
  const bool is_plain = destination.empty() || destination == path;
  throw PlacedError(place, fmt::format("{} is outside the folders of --confine{}", printable(path),
                                       is_plain ? "" : ", at " + printable(destination)));
}

bool replaces_file_elsewhere(const std::string& path) {
  std::error_code ignored;
  return !is_standard_output(path) && !descriptor_named_by(path) &&
         fs::is_regular_file(resolve_path(path), ignored) &&
         !is_inside(destination_of(path), destination_of("."));
}

}  // namespace stackpipe
