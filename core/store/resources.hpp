#pragma once

#include "core/io/chunker.hpp"
#include "core/store/sample_store.hpp"

namespace stackpipe {

/// Receives a step's progress. `total` is 0 if it is not known. The sink may throw to stop the step.
using ProgressSink = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// The threads, memory and disk that a step may use. They never change its result.
struct Resources {
  unsigned jobs = 1;
  std::string temp_dir{};
  // Tests make these tiny, to reach the paths that only large inputs take.
  std::size_t chunk_size = Chunker::usual_size;
  std::size_t sums_held = 1 << 17;
  std::size_t samples_held = 1 << 15;

  /// A store that gives samples back in time order if `is_ordered`, and otherwise adds up equal ones.
  [[nodiscard]] std::unique_ptr<SampleStore> make_store(bool is_ordered) const {
    return is_ordered ? make_sorted_store(temp_dir, samples_held) : make_summed_store(temp_dir, sums_held);
  }
};

}  // namespace stackpipe
