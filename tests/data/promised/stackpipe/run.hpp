#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace stackpipe {

/// What the arguments of `stackpipe run` set.
struct RunOptions {
  std::vector<std::string> inputs{};    ///< In place of the first reader's path.
  std::vector<std::string> settings{};  ///< As for --set: "writers.0.title=X".
  std::vector<std::string> vars{};      ///< As for --var: "name=value".
  std::vector<std::string>
      plugins{};      ///< Files or folders, before STACKPIPE_PLUGIN_PATH and the installed ones.
  unsigned jobs = 0;  ///< 0 for all usable cores.
  bool strict = false;
  bool allow_exec = false;
  std::string temp_dir{};
};

struct RunResult {
  double samples = 0;
  std::uint64_t skipped_lines = 0;
  bool is_over_budget = false;
  std::string summary;      ///< What the program prints, with all warnings.
  std::string report_json;  ///< What --report writes.
};

class Error : public std::runtime_error {
 public:
  Error(const std::string& message, int exit_status)
      : std::runtime_error(message), exit_status_(exit_status) {}

  /// 1 if the run failed, 2 if the pipeline or the options are wrong.
  [[nodiscard]] int exit_status() const { return exit_status_; }

 private:
  int exit_status_;
};

// Each runs a pipeline as the program does, but prints nothing of its own. If it throws an Error, no output
// file has changed. Several threads may each run one.

RunResult run_file(const std::string& path, const RunOptions& options = {});
RunResult run_yaml(const std::string& pipeline, const RunOptions& options = {});

}  // namespace stackpipe

#pragma GCC visibility pop
