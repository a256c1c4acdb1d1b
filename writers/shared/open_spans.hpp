#pragma once

#include <vector>

#include "core/model/profile_tables.hpp"

namespace stackpipe {

/// The frames that are open on one thread. All spans are built here, along any axis: time, rank or value.
///
/// A sink has `begin(frame, depth, position)` and `end(frame, depth, start, position)`; depth counts from 0.
template <typename Position>
class OpenSpans {
 public:
  /// Ends the frames that `stack` does not share, deepest first, then begins its others, shallowest first.
  template <typename Sink>
  void move_to(const ProfileTables& profile, StackId stack, Position position, Sink& sink) {
    if (stack == stack_) return;
    const std::uint32_t shared = profile.shared_depth(stack_, stack);
    for (; open_.size() > shared; open_.pop_back()) {
      sink.end(open_.back().frame, open_.size() - 1, open_.back().start, position);
    }
    stack_ = stack;
    open_.resize(profile.stacks.depth(stack));
    for (std::size_t depth = open_.size(); depth-- > shared; stack = profile.stacks.parent(stack)) {
      open_[depth] = {profile.stacks.key(stack), position};
    }
    for (std::size_t depth = shared; depth < open_.size(); ++depth)
      sink.begin(open_[depth].frame, depth, position);
  }

 private:
  struct Open {
    FrameId frame{};
    Position start{};
  };

  StackId stack_ = StackId::empty;
  std::vector<Open> open_;
};

}  // namespace stackpipe
