// What the readers of bpftrace's and DTrace's aggregations share.
#pragma once

#include "core/component/reader.hpp"

namespace stackpipe::tracers {

OptionSpec unit_option();

/// Merged stacks, whose amounts are samples unless the option `unit` says otherwise.
Contents counted_contents(const OpenRequest& request, const std::string& format);

/// A symbol without its offset and its arguments.
std::string function_of(std::string_view symbol);

/// One key of an aggregation while it is read.
class CountedStack {
 public:
  CountedStack(Symbols& symbols, SourceId source, bool has_unit)
      : symbols_(symbols), source_(source), has_unit_(has_unit) {}

  /// The first that is no number is taken as the thread's name, and the others become labels.
  void add_key(std::string_view key);

  /// Innermost first.
  void add_frame(FrameId frame) { frames_.push_back(frame); }
  [[nodiscard]] std::vector<FrameId>& frames() { return frames_; }

  void finish(std::uint64_t line, const Decimal& amount, Batch& out);
  void clear();

 private:
  Symbols& symbols_;
  SourceId source_;
  bool has_unit_;
  std::string thread_name_;
  Labels labels_;
  std::size_t keys_ = 0;
  std::vector<FrameId> frames_;
};

}  // namespace stackpipe::tracers
