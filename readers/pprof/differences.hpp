#pragma once

#include <set>
#include <string>

#include "core/component/reader.hpp"

namespace stackpipe::pprof {

// A profile with negative values is the difference of two, as from `pprof -diff_base` or Go's
// `heap?seconds=N`.

OptionSpec negative_option();

/// What becomes of the sample types that have negative values.
struct Signs {
  /// A writer shows one of them, so the profile is a comparison, whose baseline is what has decreased.
  bool compares = false;
  bool counts_as_zero = false;
  /// Else they are left out, as their increases alone would show growth that is not there.
  std::set<std::string> left_out{};
};

/// `negative` are the names of those types, and `default_type` is what a writer shows unless it names
/// another.
Signs settle_signs(const OpenRequest& request, const std::set<std::string>& negative,
                   const std::string& default_type);

/// For a comparison, adds the baseline's source after the profile's.
void add_baseline(const Signs& signs, Contents& contents);

/// The thread of the samples of that source.
ThreadText in_baseline(ThreadText thread);

/// For a negative value that lies past the head of a text, when it is too late to make a comparison.
[[noreturn]] void refuse_late_negative(const std::string& name);

}  // namespace stackpipe::pprof
