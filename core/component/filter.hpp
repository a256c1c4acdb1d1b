#pragma once

#include <functional>
#include <memory>

#include "core/component/component.hpp"
#include "core/model/profile_tables.hpp"

namespace stackpipe {

/// Where a filter puts its results. The engine measures here what the filter changed.
class Outlet {
 public:
  virtual ~Outlet() = default;

  /// Hands on `sample` with `stack` in place of its own.
  virtual void pass(const Sample& sample, StackId stack) = 0;

  /// The same, under another name of its thread.
  virtual void pass_as(const Sample& sample, StackId stack, ThreadId thread) = 0;

  /// Takes it out of every total. It leaves a gap on a timeline.
  virtual void drop(const Sample& sample) = 0;

  /// Hands on a new sample. A filter that `replaces` calls only this, and no other may.
  virtual void emit(const Sample& sample) = 0;
};

/// Turns samples into samples. It may hold some back, but keeps each thread's in order.
class Filter {
 public:
  virtual ~Filter() = default;

  /// Called for every sample before the first `push`, if the filter needs a survey.
  virtual void survey(const Sample& /*sample*/) {}
  virtual void push(const Sample& sample, Outlet& out) = 0;
  virtual void finish(Outlet& /*out*/) {}

  /// At the end, false if what it was told to look for never came. The user is then warned.
  [[nodiscard]] virtual bool has_matched() const { return true; }

  /// At the end, anything else that the user must know. Safe to print.
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
};

struct FilterType {
  About about;
  NeedsOf needs = always({});
  std::function<std::unique_ptr<Filter>(const Options&, ProfileTables&)> make;
  bool replaces = false;  ///< It emits samples of its own, in any order, in place of those that it gets.

  std::string advice_without_order{};  ///< What to use on input that has no time order.
  std::string advice_for_calls{};      ///< What to use on a log of calls, if it needs sample counts.
};

}  // namespace stackpipe
