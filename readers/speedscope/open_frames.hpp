#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "core/model/prefix_tree.hpp"

namespace stackpipe::speedscope {

/// The stack of an evented profile. Events of one instant may be listed in any order, so a close that does
/// not match the innermost frame waits until the instant is over.
template <typename Path, typename Frame>
class OpenFrames {
 public:
  explicit OpenFrames(PrefixTree<Path, Frame>& paths) : paths_(paths) {}

  [[nodiscard]] Path path() const { return path_; }
  [[nodiscard]] bool is_innermost(Frame frame) const { return path_ != Path{} && paths_.key(path_) == frame; }
  [[nodiscard]] std::size_t waiting_closes() const { return waiting_.size(); }

  void open(Frame frame) {
    path_ = paths_.child(path_, frame);
    ++opened_now_;
  }

  void close(Frame frame, std::uint64_t line) {
    if (!is_innermost(frame)) return void(waiting_.emplace(frame, line));
    path_ = paths_.parent(path_);
    if (opened_now_ > 0) --opened_now_;
  }

  struct Mismatches {
    std::vector<Path> unclosed;  ///< The frames that were still open when one of their callers closed.
    Path rest{};                 ///< The callers that stayed open.
    std::vector<std::uint64_t> stray_lines;  ///< The lines of the closes that match no frame.
  };

  Mismatches end_instant() {
    const std::uint32_t opened = std::exchange(opened_now_, 0);
    if (waiting_.empty()) return {};
    Mismatches found;
    std::vector<Frame> new_frames;
    const Path older = paths_.ancestor(path_, paths_.depth(path_) - opened);
    paths_.path(path_, new_frames, older);
    for (path_ = older; path_ != Path{} && take_close(paths_.key(path_));) path_ = paths_.parent(path_);
    std::erase_if(new_frames, [&](Frame frame) { return take_close(frame); });
    std::size_t closed_with_caller = 0;
    for (Path outer = path_; outer != Path{} && !waiting_.empty(); outer = paths_.parent(outer)) {
      if (take_close(paths_.key(outer))) {
        path_ = paths_.parent(outer);
        closed_with_caller = found.unclosed.size();
      } else {
        found.unclosed.push_back(outer);
      }
    }
    found.unclosed.resize(closed_with_caller);
    found.rest = path_;
    for (const Frame frame : new_frames) path_ = paths_.child(path_, frame);
    for (const auto& [frame, line] : std::exchange(waiting_, {})) found.stray_lines.push_back(line);
    std::ranges::sort(found.stray_lines);
    return found;
  }

 private:
  bool take_close(Frame frame) { return !waiting_.extract(frame).empty(); }

  PrefixTree<Path, Frame>& paths_;
  Path path_{};
  std::uint32_t opened_now_ = 0;  ///< How many of the innermost frames were opened at this instant.
  std::multimap<Frame, std::uint64_t> waiting_;
};

}  // namespace stackpipe::speedscope
