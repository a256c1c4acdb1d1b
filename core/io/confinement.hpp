#pragma once

#include <string>
#include <vector>

namespace stackpipe {

/// The folders that a run may use, and the environment variables that its pipeline may see. Without a folder,
/// it allows everything.
class Confinement {
 public:
  /// Throws a UsageError if there is no such folder.
  void add_folder(const std::string& folder);
  void allow_variable(const std::string& name) { variables_.push_back(name); }

  [[nodiscard]] bool is_on() const { return !folders_.empty(); }
  [[nodiscard]] bool allows_variable(const std::string& name) const;

  /// It goes by where a path leads. Standard input and output, and /dev/null, are always allowed.
  [[nodiscard]] bool allows(const std::string& path) const;

  /// Throws a PlacedError for a path that is not allowed.
  void require(const std::string& path, const std::string& place) const;

 private:
  std::vector<std::string> folders_;
  std::vector<std::string> variables_;
};

/// Whether `path` leads to a file that is there already, outside the working directory.
bool replaces_file_elsewhere(const std::string& path);

}  // namespace stackpipe
