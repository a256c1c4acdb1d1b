#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

struct sp_plugin;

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

/// What the calling program gives a run, takes from it without files, and holds it to.
struct InProcess {
  /// Its own components, as `plugin::LinkedPlugin::get()` or a C plugin's `stackpipe_plugin()` gives them.
  std::vector<const sp_plugin*> plugins{};
  /// Bytes that stand in for the input at each path. A reader without a path reads "-".
  std::map<std::string, std::string_view> inputs{};
  /// Where the output at each path goes, if the run succeeds. A writer without a path writes "-".
  std::map<std::string, std::string*> outputs{};
  /// As for --confine: if there are any, the run reads and writes only in these folders.
  std::vector<std::string> confine{};
  /// As for --allow-env: the environment variables that the pipeline may use.
  std::vector<std::string> allow_env{};
  /// As for --allow-path: where the pipeline may read and write, beside the working directory.
  std::vector<std::string> allow_path{};
  /// As for --force: an output may replace a recording that stackpipe did not write.
  bool force = false;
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

RunResult run_file(const std::string& path, const RunOptions& options = {}, const InProcess& own = {});
RunResult run_yaml(const std::string& pipeline, const RunOptions& options = {}, const InProcess& own = {});

}  // namespace stackpipe

#pragma GCC visibility pop
