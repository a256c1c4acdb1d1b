#pragma once

#include <set>
#include <string>

#include "core/component/reader.hpp"

namespace stackpipe::pprof {

// A profile with negative values is the difference of two, as from `pprof -diff_base` or Go's
// `heap?seconds=N`.

OptionSpec negative_option();

/// How sample types with negative values are handled.
struct Signs {
  /// A writer shows such a type, so the profile is read as a comparison. The decreases form the baseline.
  bool compares = false;
  bool counts_as_zero = false;
  /// The types that are dropped otherwise, as their increases alone would show growth that is not there.
  std::set<std::string> left_out{};
};

/// `negative` names the types with negative values. A writer shows `default_type` unless it names another.
Signs settle_signs(const OpenRequest& request, const std::set<std::string>& negative,
                   const std::string& default_type);

/// For a comparison, adds the baseline's source after the profile's.
void add_baseline(const Signs& signs, Contents& contents);

/// Returns the same thread in the baseline's source.
ThreadText in_baseline(ThreadText thread);

/// Throws for a negative value past the head of a text input, when it is too late to set up a comparison.
[[noreturn]] void refuse_late_negative(const std::string& name);

}  // namespace stackpipe::pprof
