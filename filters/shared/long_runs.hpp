#pragma once

#include <deque>

#include "core/component/filter.hpp"

namespace stackpipe {

/// Keeps, of one thread's samples, only the frames that are in runs of at least some weight.
///
/// A sample keeps the frames that it shares with enough of those after it, as their run is long enough from
/// here on, and those that it shares with the sample before it and that were kept there.
class LongRuns {
 public:
  /// `least` is above 0.
  LongRuns(const ProfileTables& profile, Int128 least) : profile_(profile), least_(least) {}

  void add(const Sample& sample, Int128 weight, Outlet& out);
  void drain(Outlet& out);

 private:
  struct Held {
    Sample sample;
    Int128 weight;
    std::uint32_t shared_with_previous;
  };

  struct Joint {
    std::uint64_t before_sample;
    std::uint32_t shared;
  };

  void pass_first(std::uint32_t shared_ahead, Outlet& out);

  const ProfileTables& profile_;
  Int128 least_;
  std::deque<Held> window_;
  std::deque<Joint> narrowest_;  ///< A sliding minimum over the joints inside the window.
  Int128 held_ = 0;
  std::uint64_t passed_ = 0;
  StackId last_stack_ = StackId::empty;
  std::uint32_t kept_ = 0;
};

}  // namespace stackpipe
