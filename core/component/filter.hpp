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

  /// Passes `sample` on, with its stack replaced by `stack`.
  virtual void pass(const Sample& sample, StackId stack) = 0;

  /// Like `pass`, but also renames the sample's thread to `thread`.
  virtual void pass_as(const Sample& sample, StackId stack, ThreadId thread) = 0;

  /// Removes `sample` from every total, which leaves a gap on a timeline.
  virtual void drop(const Sample& sample) = 0;

  /// Passes on a new sample. A filter that `replaces` must call only this, and other filters must not.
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

  /// Called after `finish`. If the filter's pattern or condition never matched, the user is warned.
  [[nodiscard]] virtual bool has_matched() const { return true; }

  /// Called after `finish`. Returns any other warnings, which must be safe to print.
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
};

struct FilterType {
  About about;
  NeedsOf needs = always({});
  std::function<std::unique_ptr<Filter>(const Options&, ProfileTables&)> make;
  bool replaces = false;  ///< The filter replaces its input with new samples, in any order.

  std::string advice_without_order{};  ///< Suggests an alternative for input that has no time order.
  std::string advice_for_calls{};      ///< Suggests an alternative for a call log, if counts are needed.
};

}  // namespace stackpipe
