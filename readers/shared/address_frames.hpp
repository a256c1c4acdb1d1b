#pragma once

#include <vector>

#include "core/component/reader.hpp"
#include "symbolizer/symbolizer.hpp"

namespace stackpipe {

/// Names the locations that a profile leaves as addresses.
class AddressFrames {
 public:
  explicit AddressFrames(const OpenRequest& request)
      : symbols_(request.symbols),
        notes_(request.notes),
        needs_(request.needs),
        symbolizer_(request.options,
                    {.inlined_calls = request.options.flag("inline"), .lines = request.needs.lines},
                    request.symbols) {}

  /// The frames at an address, outermost first. An address without a name gives one frame, which is named
  /// after its module.
  std::vector<FrameId> at(const Binary& binary, const Location& place);
  void count_named() { symbolizer_.count_named(1); }
  void report() const;

 private:
  Symbols& symbols_;
  Notes& notes_;
  Needs needs_;
  Symbolizer symbolizer_;
};

OptionSpec inline_option();

}  // namespace stackpipe
