#pragma once

#include <map>

#include "core/component/component.hpp"
#include "core/model/pacing.hpp"
#include "writers/shared/open_spans.hpp"

namespace stackpipe {

/// Gets a timeline's spans, properly nested and in time order on each track. Tracks are numbered from 0 as
/// they first appear, and each is announced before its first span.
class SpanSink {
 public:
  virtual ~SpanSink() = default;
  virtual void begin(std::size_t track, FrameId frame, std::size_t depth, Time time) = 0;
  virtual void end(std::size_t track, FrameId frame, std::size_t depth, Time start, Time time) = 0;
  virtual void open_track(std::size_t /*track*/, ThreadId /*thread*/) {}

  /// Called just before the track's last open spans end. `thread` has the thread's last name.
  virtual void close_track(std::size_t /*track*/, ThreadId /*thread*/) {}

  /// These enclose samples that have no frames. No span is open between them.
  virtual void begin_empty(std::size_t /*track*/, Time /*time*/) {}
  virtual void end_empty(std::size_t /*track*/, Time /*time*/) {}
};

/// Lays samples out in time, with a track for each thread. Each thread's samples must come in order.
///
/// Samples with times are placed at those times. A sequence starts at 0, and its samples follow each other.
/// Unordered input is merged by stack and sorted by name, and each stack is as wide as its `metric`.
class Timeline {
 public:
  Timeline(const ProfileTables& profile, std::size_t metric, SpanSink& sink, Notes& notes);

  void add(const Sample& sample);
  void finish();

 private:
  struct Track {
    OpenSpans<Time> spans;
    IdleWatch idle;
    Int128 next_time = 0;
    bool is_in_empty_stack = false;
    std::map<StackId, Value> merged;
  };
  using Entry = PerThread<Track>::Entry;

  /// Switches the track to `stack` at `time`. Without a stack, the thread is idle.
  void move(Entry& track, std::optional<StackId> stack, Int128 time);
  void lay_out_merged(Entry& track);

  const ProfileTables& profile_;
  std::size_t metric_;
  SpanSink& sink_;
  Notes& notes_;
  PerThread<Track> tracks_;
  std::size_t tracks_opened_ = 0;
  bool has_assumed_period_ = false;
};

}  // namespace stackpipe
