#pragma once

#include "core/component/filter.hpp"
#include "core/model/pacing.hpp"

namespace stackpipe {

/// A filter that decides each sample's stack from the neighbouring samples of its thread. The window never
/// extends across an idle gap or a dropped sample.
///
/// `Rule` holds one thread's undecided samples. `add(sample, out)` takes the next and passes on those that
/// can now be decided; `drain(out)` passes on the rest and forgets them all.
template <typename Rule>
class ThreadWindowFilter final : public Filter {
 public:
  using Settings = typename Rule::Settings;

  ThreadWindowFilter(const ProfileTables& profile, Settings settings)
      : profile_(profile), settings_(settings), threads_(profile) {}

  void push(const Sample& sample, Outlet& out) override {
    auto& entry = threads_.of(sample.thread);
    Thread& thread = entry.state;
    if (!thread.rule) thread.rule = std::make_unique<Rule>(profile_, settings_);
    // A dropped part of a call log does not end the call, and keeps its stack to show that.
    const bool breaks_off = sample.is_gap && !sample.is_call_log;
    if (thread.idle.follows_gap(sample, *entry.source) || breaks_off) thread.rule->drain(out);
    if (breaks_off) return out.pass(sample, sample.stack);
    thread.rule->add(sample, out);
  }

  void finish(Outlet& out) override {
    for (auto& entry : threads_.all()) entry.state.rule->drain(out);
  }

 private:
  struct Thread {
    IdleWatch idle;
    std::unique_ptr<Rule> rule;
  };

  const ProfileTables& profile_;
  Settings settings_;
  PerThread<Thread> threads_;
};

inline constexpr Needs thread_window_needs{
    .order = Order::per_thread, .time = Needs::Time::relied_on, .counts = true};

}  // namespace stackpipe
