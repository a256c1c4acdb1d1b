#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/component/reader.hpp"
#include "readers/chrome/sample_output.hpp"
#include "readers/chrome/threads.hpp"
#include "readers/json/held_bytes.hpp"

namespace stackpipe::chrome {

/// The members `samples` and `stackFrames` of a trace. The samples are held, as they may come in any order.
class SampleList {
 public:
  SampleList(Symbols& symbols, Threads& threads, SampleOutput& output, HeldBytes& held)
      : symbols_(symbols), threads_(threads), output_(output), held_(held) {}

  void take_sample(const JsonValue& sample, std::uint64_t line, Batch& out);
  void take_frames(const JsonValue& frames, std::uint64_t line);

  /// For when all of the trace is in.
  void hand_over(Batch& out);

 private:
  std::int64_t number_of(std::string_view frame_id);

  Symbols& symbols_;
  Threads& threads_;
  SampleOutput& output_;
  HeldBytes& held_;
  bool has_weights_ = false;
  std::optional<v8::NodeTable> nodes_;
  std::map<std::string, std::int64_t, std::less<>> numbers_;  ///< A frame's id may be any text.
  std::map<Threads::Ids, std::vector<v8::Pacer::Tick>> ticks_;
};

}  // namespace stackpipe::chrome
