#include "core/files/paths.hpp"

#include <fmt/core.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "core/files/file.hpp"
#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

namespace fs = std::filesystem;

constexpr int most_links = 40;

std::vector<std::string> expand_glob(const std::string& pattern) {
  glob_t found{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): without GLOB_TILDE it shares nothing.
  const int status = ::glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths;
  if (status == 0) paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace

std::vector<std::string> matching_paths(const std::string& pattern) {
  const bool is_glob =
      pattern.find_first_of("*?[") != std::string::npos && ::access(pattern.c_str(), F_OK) != 0;
  return is_glob ? expand_glob(pattern) : std::vector{pattern};
}

void require_local_path(const std::string& path) {
  const std::size_t scheme_end = path.find("://");
  if (scheme_end != npos && path.find('/') > scheme_end)
    throw UsageError(printable(without_url_secrets(path)) +
                     " is a URL, and stackpipe uses no network; give a local path");
}

std::string resolve_path(const std::string& path) {
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  for (int links = 0; links < most_links && fs::is_symlink(target, error); ++links) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  const fs::path resolved = fs::weakly_canonical(target, error);
  return error ? target : resolved;
}

std::string nearest_existing_folder(const std::string& path) {
  fs::path folder = fs::path(path).parent_path();
  std::error_code ignored;
  while (folder.has_relative_path() && !fs::exists(folder, ignored)) folder = folder.parent_path();
  return folder;
}

bool is_standard_output(const std::string& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

std::optional<Descriptor> descriptor_named_by(const std::string& path) {
  std::error_code error;
  fs::path link = fs::absolute(path, error);
  for (int links = 0; links < most_links; ++links) {
    if (const auto number = parse_integer<int>(link.filename().string())) {
      const std::string folder = fs::canonical(link.parent_path(), error);
      if (folder.starts_with("/proc/") && folder.ends_with("/fd"))
        return Descriptor{*number, folder.starts_with(fs::canonical("/proc/self", error).string() + '/')};
    }
    if (!fs::is_symlink(link, error)) break;
    link = link.parent_path() / fs::read_symlink(link, error);
  }
  return std::nullopt;
}

bool is_special_file(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
}

}  // namespace stackpipe
