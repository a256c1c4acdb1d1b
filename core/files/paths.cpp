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

/// Links to folders are not followed, so there is no cycle. A dangling link is listed, so that reading it
/// reports an error.
void add_files_under(const fs::path& folder, std::vector<std::string>& files,
                     std::vector<std::string>& passed_over) {
  std::error_code error;
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, error), {});
  if (error)
    throw SystemError(fmt::format("cannot read {}: {}", printable(folder.string()), error.message()));
  std::sort(entries.begin(), entries.end());
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().filename().string().starts_with('.')) continue;
    if (entry.is_regular_file(error) || !entry.exists(error)) {
      files.push_back(entry.path());
    } else if (entry.is_directory(error) && !entry.is_symlink(error)) {
      add_files_under(entry.path(), files, passed_over);
    } else {
      passed_over.push_back(entry.path());
    }
  }
}

}  // namespace

std::vector<std::string> matching_paths(const std::string& pattern) {
  const bool is_glob =
      pattern.find_first_of("*?[") != std::string::npos && ::access(pattern.c_str(), F_OK) != 0;
  return is_glob ? expand_glob(pattern) : std::vector{pattern};
}

std::vector<std::string> find_inputs(const std::string& pattern, std::vector<std::string>& passed_over) {
  if (pattern == "-") return {pattern};
  std::vector<std::string> paths = matching_paths(pattern);
  if (paths.empty()) throw RunError(fmt::format("no file matches {}", in_quotes(pattern)));
  std::vector<std::string> files;
  for (std::string& path : paths) {
    std::error_code ignored;
    fs::is_directory(path, ignored) ? add_files_under(path, files, passed_over)
                                    : files.push_back(std::move(path));
  }
  if (files.empty()) throw RunError(fmt::format("the folder {} has no files", printable(pattern)));
  return files;
}

void require_readable(const std::string& input) {
  if (input == "-" || ::access(input.c_str(), R_OK) == 0) return;
  require_local_path(input);
  throw_system_error("read", input);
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

std::string file_identity(const std::string& path, Stream stream) {
  const bool is_input = stream == Stream::input;
  const bool is_stream = is_input ? path == "-" : is_standard_output(path);
  struct stat status {};
  const int failed =
      is_stream ? ::fstat(is_input ? STDIN_FILENO : STDOUT_FILENO, &status) : ::stat(path.c_str(), &status);
  if (failed == 0 && (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode))) {
    return fmt::format("inode {}:{}", status.st_dev, status.st_ino);
  }
  if (is_stream) return is_input ? "standard input" : "standard output";
  return failed == 0 ? "" : resolve_path(path);
}

}  // namespace stackpipe
