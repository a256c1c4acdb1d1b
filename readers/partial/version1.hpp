// Decoders of what release 0.1.0 stored. They are frozen: they share no list of fields with later versions.
#pragma once

#include "readers/partial/format.hpp"

namespace stackpipe::version1 {

using Counters = std::span<const Counter* const>;

template <typename Read>
void read_list(Decoder& in, Read read) {
  for (std::size_t count = in.count(); count > 0; --count) read();
}

inline std::string read_text(Decoder& in) { return std::string(in.text()); }
Value read_value(Decoder& in);

/// Decodes the report that partial results and checkpoints both hold, and maps its sentences to counters.
void read_report(Decoder& in, Counters counters, Report& report);

void read_partial_head(Decoder& in, Counters counters, History& history, Contents& contents);
FrameText read_partial_frame(Decoder& in);

}  // namespace stackpipe::version1
