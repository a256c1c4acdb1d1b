#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/model/profile.hpp"

namespace stackpipe::chrome {

/// Gives each track a pid and a tid. Viewers need both, small and distinct, so the real ones are used only
/// where they are that.
class Tracks {
 public:
  explicit Tracks(const Profile& profile) : profile_(profile) {}

  void add(ThreadId thread);
  void rename(std::size_t track, ThreadId thread) { tracks_[track].thread = thread; }

  /// `"pid":1,"tid":2`
  [[nodiscard]] const std::string& ids(std::size_t track) const { return tracks_[track].ids; }

  /// The metadata events that name every process and thread.
  [[nodiscard]] std::vector<std::string> name_events() const;

 private:
  class Numbers {
   public:
    std::int64_t take(std::int64_t wanted);

   private:
    std::set<std::int64_t> taken_;
    std::int64_t next_free_ = 1;
  };

  struct Track {
    ThreadId thread;
    std::int64_t pid;
    std::int64_t tid;
    std::string ids;
  };

  [[nodiscard]] std::string process_name(const Track& main_track) const;
  [[nodiscard]] std::string thread_name(const Track& track) const;

  const Profile& profile_;
  std::vector<Track> tracks_;
  std::map<std::pair<SourceId, std::int64_t>, std::int64_t> processes_;
  Numbers pids_;
  Numbers tids_;
};

}  // namespace stackpipe::chrome
