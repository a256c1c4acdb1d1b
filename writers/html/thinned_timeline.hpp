#pragma once

#include "writers/shared/timeline.hpp"

namespace stackpipe::html {

/// A timeline that a page can hold, however long the run: where there are too many spans, the shortest go.
class ThinnedTimeline final : private SpanSink {
 public:
  ThinnedTimeline(const Profile& profile, std::size_t metric)
      : profile_(profile), timeline_(profile, metric, *this, notes_) {}

  void add(const Sample& sample) { timeline_.add(sample); }

  /// As timeline.js takes it.
  std::string finish();

 private:
  struct Span {
    Time start;
    Time end;
    FrameId frame;
    std::uint32_t depth;
  };

  struct Track {
    ThreadId thread;
    std::vector<Span> spans{};
    std::vector<std::pair<Time, Time>> busy{};  ///< When it had a stack, even one whose spans have gone.
    Time busy_time = 0;
  };

  void begin(std::size_t /*track*/, FrameId /*frame*/, std::size_t /*depth*/, Time /*time*/) override {}
  void end(std::size_t track, FrameId frame, std::size_t depth, Time start, Time time) override;
  void open_track(std::size_t /*track*/, ThreadId thread) override { tracks_.push_back({thread}); }
  void close_track(std::size_t track, ThreadId thread) override { tracks_[track].thread = thread; }

  void mark_busy(std::vector<std::pair<Time, Time>>& busy, Time start, Time end);
  void thin_spans();
  void thin_busy();

  const Profile& profile_;
  Notes notes_;
  Timeline timeline_;
  std::vector<Track> tracks_;
  std::size_t spans_ = 0;
  std::size_t stretches_ = 0;
  Time shortest_ = 0;  ///< Of the spans that are kept.
  Time shortest_pause_ = 1;
};

}  // namespace stackpipe::html
