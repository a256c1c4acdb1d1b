#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/component/options.hpp"

namespace stackpipe {

/// Finds the source files that a profile names, and reads each once.
///
/// A profile may name any path, so only files inside the user's folders are read.
class SourceFiles {
 public:
  /// Throws a UsageError if one of the option `source_path` is no folder. Without it, nothing is found.
  explicit SourceFiles(const Options& options, const std::vector<std::string>& default_folders = {});

  /// Its lines from the first, safe to print. Empty if it is not found.
  const std::vector<std::string>& lines_of(std::string_view file);

 private:
  [[nodiscard]] std::string find(std::string_view file) const;

  Confinement confinement_;
  std::vector<std::filesystem::path> folders_;
  std::map<std::string, std::vector<std::string>, std::less<>> files_;
};

/// The lines to show of a function: from its first to a little past its last with a cost. Of a very long
/// stretch, only those around the lines with a cost.
std::vector<std::uint32_t> lines_to_show(const std::set<std::uint32_t>& with_cost, std::uint32_t first_line,
                                         std::size_t lines_in_file);

OptionSpec source_path_option(const std::string& help);

}  // namespace stackpipe
