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
  /// Throws a UsageError if an item of `source_path` is not a folder. Without `source_path`, files are looked
  /// for in the working directory if `wanted_by` names the option that needs them, and otherwise nowhere.
  explicit SourceFiles(const Options& options, std::string_view wanted_by = {});

  /// Returns the file's lines, safe to print, or no lines if the file is not found.
  const std::vector<std::string>& lines_of(std::string_view file);

 private:
  [[nodiscard]] std::string find(std::string_view file) const;

  Permissions permissions_;
  /// The folder of the pipeline file that asks for sources. Empty if the user asks.
  std::string pipeline_folder_;
  std::vector<std::filesystem::path> folders_;
  std::map<std::string, std::vector<std::string>, std::less<>> files_;
};

/// Returns the line numbers to show for a function: from its first line to a little past the last with a
/// cost. A long stretch without cost is left out, except for some context.
std::vector<std::uint32_t> lines_to_show(const std::set<std::uint32_t>& with_cost, std::uint32_t first_line,
                                         std::size_t lines_in_file);

OptionSpec source_path_option(const std::string& help);

}  // namespace stackpipe
