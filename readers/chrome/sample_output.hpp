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

/// Puts the samples of a trace's profiles in a batch, one profile after another. A thread's profiles must
/// come in the order of their starts. Where two overlap, the later one's samples are left out, or the time
/// would count twice.
class SampleOutput {
 public:
  SampleOutput(const OpenRequest& request, Threads& threads)
      : name_(request.name),
        frames_(request),
        most_nodes_(request.limits.stacks),
        threads_(threads),
        tree_(std::make_shared<CallTree>(most_nodes_)) {}

  /// `line` is where the nodes are, for an error.
  [[nodiscard]] v8::NodeTable make_nodes(std::uint64_t line) {
    return {*tree_, frames_, most_nodes_, place(line)};
  }
  v8::CallFrames& frames() { return frames_; }

  /// Takes the samples of one profile of a thread. `nodes` and `out` must last as long as it.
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
  std::map<Threads::Ids, Time> ends_;  ///< Of each thread's last sample so far.
};

}  // namespace stackpipe::chrome
