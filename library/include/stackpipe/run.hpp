#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stackpipe/control.hpp>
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
  Control control{};
  bool quiet = false;                      ///< The summary has only what was lost or may mislead.
  std::vector<std::string> input_lists{};  ///< As for --inputs-from.
  std::vector<std::string> baseline{};     ///< In place of the baseline's path.
  std::vector<std::string> outputs{};      ///< As for -o.
  std::vector<std::string> symbol_path{};
  bool debuginfod = false;
  std::string report{};
  std::string partial{};
  std::string pieces{};
  bool all_labels = false;
  bool keep_paths = false;
  std::string checkpoint{};
  std::optional<std::chrono::nanoseconds> checkpoint_every{};
  /// Gets the warnings about where plugins are looked for, at once. Without it they go into the summary.
  std::function<void(const std::string&)> on_plugin_warning{};
  std::string compare{};  ///< As for --compare.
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

// Each runs a pipeline as the program does, but prints nothing of its own. If it throws an Error, no output
// file has changed. Several threads may each run one.

RunResult run_file(const std::string& path, const RunOptions& options = {}, const InProcess& own = {});
RunResult run_yaml(const std::string& pipeline, const RunOptions& options = {}, const InProcess& own = {});

}  // namespace stackpipe

#pragma GCC visibility pop
