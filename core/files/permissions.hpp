#pragma once

#include <string>
#include <vector>

namespace stackpipe {

/// The files and environment variables that a run may use. Paths are checked after following their links.
///
/// A path that the user gives is restricted only by --confine. A path that a pipeline file gives must also
/// lie under the working directory or a folder that the user has allowed, with nothing hidden on the way.
class Permissions {
 public:
  /// For --confine. Throws a UsageError if there is no such folder.
  void confine_to(const std::string& folder);
  /// For --allow-path. The path may be a single file, and need not exist.
  void allow_path(const std::string& path);
  void allow_variable(const std::string& name) { variables_.push_back(name); }
  /// For --symbol-path and --debuginfod, which hold for every component that looks for symbols.
  void add_symbol_path(const std::string& pattern) { symbol_paths_.push_back(pattern); }
  void allow_symbol_servers() { allows_symbol_servers_ = true; }
  [[nodiscard]] const std::vector<std::string>& symbol_paths() const { return symbol_paths_; }
  [[nodiscard]] bool allows_symbol_servers() const { return allows_symbol_servers_; }
  /// Sets the folder of the pipeline that is run. The files that it extends may read there too.
  void set_pipeline_folder(const std::string& folder) { pipeline_folder_ = folder; }

  [[nodiscard]] bool is_confined() const { return !confining_folders_.empty(); }
  [[nodiscard]] bool allows_variable(const std::string& name) const;

  /// Whether --confine allows a path. Standard input and output, and /dev/null, are always allowed.
  [[nodiscard]] bool allows(const std::string& path) const;
  /// Whether a pipeline file in `own_folder` may read a file, whatever its content.
  [[nodiscard]] bool lets_pipeline_read(const std::string& path, const std::string& own_folder) const;

  // Each throws a PlacedError that gives the flag to add.
  void require(const std::string& path, const std::string& place) const;
  void require_pipeline_read(const std::string& path, const std::string& own_folder,
                             const std::string& place) const;
  void require_pipeline_write(const std::string& path, const std::string& place) const;

 private:
  [[nodiscard]] std::vector<std::string> writable_folders() const;

  std::vector<std::string> confining_folders_;
  std::vector<std::string> allowed_paths_;
  std::vector<std::string> variables_;
  std::string pipeline_folder_;
  std::vector<std::string> symbol_paths_;
  bool allows_symbol_servers_ = false;
};

/// Ends a refusal with the flag that would let a pipeline file use `path`.
std::string advice_to_allow(const std::string& path);

}  // namespace stackpipe
