// What the readers of bpftrace's and DTrace's aggregations share.
#pragma once

#include "core/component/reader.hpp"

namespace stackpipe::tracers {

OptionSpec unit_option();

/// Returns the contents for merged stacks, whose amounts are samples unless the option `unit` is given.
Contents counted_contents(const OpenRequest& request, const std::string& format);

/// A symbol without its offset and its arguments.
std::string function_of(std::string_view symbol);

/// Collects the keys and frames of one aggregation entry while it is read.
class CountedStack {
 public:
  CountedStack(Symbols& symbols, bool has_unit) : symbols_(symbols), has_unit_(has_unit) {}

  /// The first key that is not a number is taken as the thread's name. The other keys become labels.
  void add_key(std::string_view key);

  struct Frame {
    FrameId id;
    bool is_kernel_entry;  ///< The frame can be the outermost of a kernel stack.
  };

  Frame frame_for(const FrameText& frame, bool is_kernel);

  /// Frames must be added innermost first.
  void add_frame(Frame frame);
  /// An entry may have a kernel and a user stack, in either order. This puts the kernel stack on top.
  void end_stack();
  [[nodiscard]] bool has_frames() const { return !frames_.empty(); }

  void finish(std::uint64_t line, const Decimal& amount, Batch& out);
  void clear();

 private:
  Symbols& symbols_;
  bool has_unit_;
  std::string thread_name_;
  Labels labels_;
  std::size_t keys_ = 0;
  std::size_t stack_start_ = 0;
  bool is_in_kernel_ = false;
  std::vector<FrameId> frames_;
};

}  // namespace stackpipe::tracers
