#pragma once

#include <atomic>
#include <barrier>
#include <deque>
#include <memory>
#include <thread>
#include <vector>

#include "core/component/writer.hpp"

namespace stackpipe {

/// Runs a pipeline's writers side by side. Filters add to the profile that writers read, so the two take
/// turns: samples are gathered, and then all writers take theirs while the filters wait.
class WriterPool {
 public:
  explicit WriterPool(unsigned jobs) : jobs_(jobs) {}
  WriterPool(const WriterPool&) = delete;
  WriterPool& operator=(const WriterPool&) = delete;
  ~WriterPool();

  /// Returns the writer's index.
  std::size_t add(std::unique_ptr<Writer> writer);

  void write(std::size_t writer, const Sample& sample);

  /// Call this after all filters have finished. If several writers fail, the first one's error is thrown.
  void finish();

 private:
  struct Entry {
    std::unique_ptr<Writer> writer;
    std::vector<Sample> gathered{};  ///< Only the first `count` are in use. The rest keep their memory.
    std::size_t count = 0;
    std::exception_ptr failure{};

    void write_gathered();
  };

  void start_helpers();
  /// Has every writer take its gathered samples, on this thread and the helpers.
  void take_turn();
  void share_turn() noexcept;

  unsigned jobs_;
  std::deque<Entry> entries_;
  std::atomic<std::size_t> next_entry_ = 0;
  bool is_over_ = false;
  std::optional<std::barrier<>> meeting_;  ///< All threads meet at the start and at the end of each turn.
  std::vector<std::jthread> helpers_;
};

}  // namespace stackpipe
