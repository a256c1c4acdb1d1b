#include "library/plan/named_files.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "core/files/file.hpp"
#include "core/files/paths.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

namespace fs = std::filesystem;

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
