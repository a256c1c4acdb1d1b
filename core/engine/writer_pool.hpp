#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "core/component/writer.hpp"

namespace stackpipe {

/// Runs a pipeline's writers side by side. Filters add to the profile that writers read, so the two take
/// turns: samples are gathered, and then all writers take theirs while the filters wait.
class WriterPool {
 public:
  explicit WriterPool(unsigned jobs) : jobs_(jobs) {}

  /// Returns the writer's index.
  std::size_t add(std::unique_ptr<Writer> writer);

  void write(std::size_t writer, const Sample& sample);

  /// For when all filters have finished. If several writers fail, the first one's exception is thrown.
  void finish();

 private:
  struct Entry {
    std::unique_ptr<Writer> writer;
    std::vector<Sample> gathered{};  ///< Only the first `count` are in use. The rest keep their memory.
    std::size_t count = 0;

    void write_gathered();
  };

  unsigned jobs_;
  std::deque<Entry> entries_;
};

}  // namespace stackpipe
