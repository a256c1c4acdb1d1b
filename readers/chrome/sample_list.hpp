#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readers/chrome/sample_output.hpp"
#include "readers/chrome/threads.hpp"
#include "readers/json/held_bytes.hpp"

namespace stackpipe::chrome {

/// Reads a trace's members `samples` and `stackFrames`. Samples may come in any order, so all are held.
class SampleList {
 public:
  SampleList(Symbols& symbols, Threads& threads, SampleOutput& output, HeldBytes& held)
      : symbols_(symbols), threads_(threads), output_(output), held_(held) {}

  void take_sample(const JsonValue& sample, std::uint64_t line, Batch& out);
  void take_frames(const JsonValue& frames, std::uint64_t line);

  /// Adds the samples to `out`. Call it after the whole trace is read.
  void hand_over(Batch& out);

 private:
  std::int64_t number_of(std::string_view frame_id);

  Symbols& symbols_;
  Threads& threads_;
  SampleOutput& output_;
  HeldBytes& held_;
  bool has_weights_ = false;
  std::optional<v8::NodeTable> nodes_;
  std::map<std::string, std::int64_t, std::less<>> numbers_;  ///< Numbers the frame ids, which are texts.
  std::map<Threads::Ids, std::vector<v8::Pacer::Tick>> ticks_;
};

}  // namespace stackpipe::chrome
