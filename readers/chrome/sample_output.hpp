#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "core/component/reader.hpp"
#include "readers/chrome/threads.hpp"
#include "readers/v8/node_table.hpp"
#include "readers/v8/pacer.hpp"

namespace stackpipe::chrome {

/// Adds the samples of a trace's profiles to a batch, one profile after another. A thread's profiles must
/// come in order of their start times. Where two overlap, the later profile's samples are dropped, so that no
/// time counts twice.
class SampleOutput {
 public:
  SampleOutput(const OpenRequest& request, Threads& threads)
      : name_(request.name),
        frames_(request),
        most_nodes_(request.limits.stacks),
        threads_(threads),
        tree_(std::make_shared<CallTree>(most_nodes_)) {}

  /// `line` is the place of the nodes in the input, for error messages.
  [[nodiscard]] v8::NodeTable make_nodes(std::uint64_t line) {
    return {*tree_, frames_, most_nodes_, place(line)};
  }
  v8::CallFrames& frames() { return frames_; }

  /// Returns a pacer for the samples of one profile of a thread. `nodes` and `out` must outlive it.
  v8::Pacer make_pacer(const Threads::Ids& ids, v8::NodeTable& nodes, Batch& out);

  /// Throws a RunError.
  [[noreturn]] void fail(std::uint64_t line, const std::string& cause) const;

 private:
  [[nodiscard]] std::string place(std::uint64_t line) const;

  std::string name_;
  v8::CallFrames frames_;
  Limit most_nodes_;
  Threads& threads_;
  std::shared_ptr<CallTree> tree_;
  std::map<Threads::Ids, Time> ends_;  ///< The end of each thread's last sample so far.
};

}  // namespace stackpipe::chrome
