#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

#include "core/engine/inputs.hpp"
#include "core/io/chunker.hpp"

namespace stackpipe {

struct Progress {
  enum class Phase { reading, writing };

  Phase phase;
  std::uint64_t done;   ///< Bytes of the input files, or samples.
  std::uint64_t total;  ///< 0 where it is not known.
};

/// How a pipeline is run. Nothing here changes what the writers write.
struct RunSettings {
  unsigned jobs = 0;  ///< 0 for as many as the process may use.
  bool strict = false;
  bool allows_exec = false;
  bool replaces_recordings = false;  ///< --force.
  bool accepts_bare_input = false;   ///< The input is known to be a profile, so `auto` needs less evidence.
  std::string temp_dir;              ///< Empty for $TMPDIR, else /tmp.
  std::string report_path;           ///< Where to write the report as JSON, if anywhere.

  std::string partial_path;  ///< If it is set, the run stops at a partial result there.
  /// If it is set, that file lists what to read in place of the readers' paths, and `list_pieces` reads it.
  std::string pieces_path;
  std::function<std::vector<PlannedInput>(const Pipeline&)> list_pieces;
  bool keeps_all_labels =
      false;  ///< A partial result of pieces otherwise has only those that the pipeline uses.

  bool keeps_paths = false;  ///< A partial result otherwise has only what is `shareable` of its report.
  MemoryInputs memory_inputs;
  /// The outputs at these paths go to the strings, and to no file.
  std::map<std::string, std::string*> memory_outputs;

  std::string checkpoint_path;  ///< Empty for none.
  std::chrono::nanoseconds checkpoint_interval = std::chrono::seconds(30);

  /// Called often, from any thread, but from one at a time.
  std::function<void(const Progress&)> on_progress;

  [[nodiscard]] std::string checkpoint_spool_path() const { return checkpoint_path + ".samples"; }

  // Tests make these tiny, to reach the paths that only large inputs take.
  std::size_t chunk_size = Chunker::usual_size;
  std::size_t sums_held = 1 << 17;
  std::size_t samples_held = 1 << 15;
};

}  // namespace stackpipe
