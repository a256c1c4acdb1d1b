#pragma once

#include <deque>

#include "core/component/filter.hpp"

namespace stackpipe {

/// Filters one thread's samples, keeping a frame only in runs of samples that weigh at least `least`.
///
/// A sample keeps the frames that it shares with enough later samples to make a long run. It also keeps the
/// frames that it shares with the previous sample, if they were kept there.
class LongRuns {
 public:
  /// `least` must be above 0.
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
  std::deque<Joint> narrowest_;  ///< A sliding minimum of the depth that adjacent samples share.
  Int128 held_ = 0;
  std::uint64_t passed_ = 0;
  StackId last_stack_ = StackId::empty;
  std::uint32_t kept_ = 0;
};

}  // namespace stackpipe
