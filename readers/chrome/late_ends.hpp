#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/component/batch.hpp"

namespace stackpipe::chrome {

/// Follows one thread's B and E events in the order of the file. That order tells a call of no length from a
/// call that ends as its namesake begins, but only as long as time runs forward. Once it has gone back, an
/// end closes a call that began earlier, unless its own begin is listed with it.
class LateEnds {
 public:
  void take_begin(Time time, FrameId frame) {
    move_to(time);
    if (is_late_) begun_.push_back(frame);
  }

  /// Returns the value for `CallEvent::goes_first`. An end without a name has no `frame`.
  bool take_end(Time time, std::optional<FrameId> frame) {
    move_to(time);
    if (begun_.empty() || frame.value_or(begun_.back()) != begun_.back()) return is_late_;
    begun_.pop_back();
    return false;
  }

 private:
  void move_to(Time time) {
    if (time == now_) return;
    is_late_ = time <= latest_;
    now_ = time;
    latest_ = std::max(latest_, time);
    begun_.clear();
  }

  Time now_ = INT64_MIN;
  Time latest_ = INT64_MIN;
  bool is_late_ = false;
  std::vector<FrameId> begun_;  ///< The open begins among the last events, which all have the time `now_`.
};

}  // namespace stackpipe::chrome
