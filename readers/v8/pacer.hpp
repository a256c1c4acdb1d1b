#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "core/component/reader.hpp"

namespace stackpipe::v8 {

/// Gives each sample of a thread its length, which is the time until the next sample. V8 writes a few samples
/// out of order, so they are sorted within a window.
class Pacer {
 public:
  struct Tick {
    Time time;
    std::uint64_t index;
    std::int64_t node;
    std::uint64_t line = 0;
    std::uint32_t source_line = 0;  ///< The line that ran, if the profile gives one for each sample.
    std::uint32_t weight = 1;       ///< How many samples it stands for.
    friend auto operator<=>(const Tick&, const Tick&) = default;
  };

  explicit Pacer(std::function<void(const Tick&, Time length)> emit) : emit_(std::move(emit)) {}

  void add(const Tick& tick);

  /// The node of a sample that will be emitted shortly, to be prefetched.
  [[nodiscard]] std::int64_t node_soon_due() const { return in_order_.size() > 16 ? in_order_[16].node : 0; }

  /// The last sample lasts until `end`, or has length 0 if `end` is earlier.
  void finish(Time end);

 private:
  void take_earliest();
  void close_last(Time end);

  std::function<void(const Tick&, Time)> emit_;
  // These two hold the window. Only the few samples that come out of order pay for a heap.
  std::deque<Tick> in_order_;
  std::priority_queue<Tick, std::vector<Tick>, std::greater<>> stragglers_;
  std::optional<Tick> last_;
};

/// The contents of an input whose samples go through a Pacer, and the values of one such sample.
Contents paced_contents(const std::string& format, const std::string& name);
std::array<Value, 3> paced_values(const Pacer::Tick& tick, Time length, bool is_idle);

}  // namespace stackpipe::v8
