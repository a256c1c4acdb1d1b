#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <stackpipe/control.hpp>
#include <string>

#include "core/store/resources.hpp"
#include "library/plan/inputs.hpp"

namespace stackpipe {

/// How a pipeline is run. Nothing here changes what the writers write.
struct RunSettings {
  unsigned jobs = 0;  ///< 0 means all usable cores.
  bool strict = false;
  bool allows_exec = false;
  bool replaces_recordings = false;  ///< --force.
  bool accepts_bare_input = false;   ///< The input is known to be a profile, so `auto` needs less evidence.
  std::string temp_dir;              ///< Empty for $TMPDIR, else /tmp.
  std::string report_path;           ///< Where to write the report as JSON, if anywhere.

  std::string partial_path;  ///< If set, the run writes a partial result there and stops.
  std::string pieces_path;   ///< If it is set, that file lists what to read in place of the readers' paths.
  bool keeps_all_labels = false;  ///< If false, a partial result of pieces keeps only the labels in use.

  bool keeps_paths = false;  ///< If false, a partial result keeps only the `shareable` report.
  MemoryInputs memory_inputs;
  /// The outputs at these paths go to the strings, and to no file.
  std::map<std::string, std::string*> memory_outputs;

  std::string checkpoint_path;  ///< Empty for none.
  std::chrono::nanoseconds checkpoint_interval = std::chrono::seconds(30);

  /// Called often, from any thread, but from one at a time.
  std::function<void(const Progress&)> on_progress;

  [[nodiscard]] std::string checkpoint_spool_path() const { return checkpoint_path + ".samples"; }

  // See Resources.
  std::size_t chunk_size = Resources{}.chunk_size;
  std::size_t sums_held = Resources{}.sums_held;
  std::size_t samples_held = Resources{}.samples_held;
};

}  // namespace stackpipe
