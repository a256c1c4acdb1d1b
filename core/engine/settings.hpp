#pragma once

#include <cstddef>
#include <string>

#include "core/io/chunker.hpp"

namespace stackpipe {

/// How a pipeline is run. Nothing here changes what the writers write.
struct RunSettings {
  unsigned jobs = 0;  ///< 0 for as many as the process may use.
  bool strict = false;
  std::string temp_dir;     ///< Empty for $TMPDIR, else /tmp.
  std::string report_path;  ///< Where to write the report as JSON, if anywhere.

  // Tests make these tiny, to reach the paths that only large inputs take.
  std::size_t chunk_size = Chunker::usual_size;
  std::size_t sums_held = 1 << 17;
  std::size_t samples_held = 1 << 15;
};

}  // namespace stackpipe
