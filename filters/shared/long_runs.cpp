#include "filters/shared/long_runs.hpp"

namespace stackpipe {

void LongRuns::add(const Sample& sample, Int128 weight, Outlet& out) {
  const std::uint32_t shared = profile_.shared_depth(last_stack_, sample.stack);
  last_stack_ = sample.stack;
  if (!window_.empty()) {
    while (!narrowest_.empty() && narrowest_.back().shared >= shared) narrowest_.pop_back();
    narrowest_.push_back({passed_ + window_.size(), shared});
  }
  window_.push_back({sample, weight, shared});
  held_ += weight;
  while (held_ >= least_) {
    pass_first(narrowest_.empty() ? profile_.stacks.depth(sample.stack) : narrowest_.front().shared, out);
  }
}

void LongRuns::drain(Outlet& out) {
  while (!window_.empty()) pass_first(0, out);
  last_stack_ = StackId::empty;
}

void LongRuns::pass_first(std::uint32_t shared_ahead, Outlet& out) {
  const Held& first = window_.front();
  kept_ = std::max(shared_ahead, std::min(kept_, first.shared_with_previous));
  out.pass(first.sample, profile_.stacks.ancestor(first.sample.stack, kept_));
  held_ -= first.weight;
  window_.pop_front();
  ++passed_;
  if (!narrowest_.empty() && narrowest_.front().before_sample == passed_) narrowest_.pop_front();
}

}  // namespace stackpipe
