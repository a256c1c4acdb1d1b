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
  /// Throws a UsageError if one of the option `source_path` is no folder. Without it, nothing is found,
  /// unless the option `wanted_by` asks for sources: they are then looked for in the working directory.
  explicit SourceFiles(const Options& options, std::string_view wanted_by = {});

  /// Its lines from the first, safe to print. Empty if it is not found.
  const std::vector<std::string>& lines_of(std::string_view file);

 private:
  [[nodiscard]] std::string find(std::string_view file) const;

  Permissions permissions_;
  std::string pipeline_folder_;  ///< Of the file that asks for sources. Empty if the user does.
  std::vector<std::filesystem::path> folders_;
  std::map<std::string, std::vector<std::string>, std::less<>> files_;
};

/// The lines to show of a function: from its first to a little past its last with a cost. Of a very long
/// stretch, only those around the lines with a cost.
std::vector<std::uint32_t> lines_to_show(const std::set<std::uint32_t>& with_cost, std::uint32_t first_line,
                                         std::size_t lines_in_file);

OptionSpec source_path_option(const std::string& help);

}  // namespace stackpipe
