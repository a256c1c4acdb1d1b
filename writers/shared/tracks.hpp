#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/model/profile_tables.hpp"

namespace stackpipe {

/// Gives each track of a timeline a pid and a tid. Viewers need small, distinct ids, so the real ids are used
/// only if they qualify.
class Tracks {
 public:
  struct Track {
    ThreadId thread;
    std::int64_t pid;
    std::int64_t tid;
  };

  explicit Tracks(const ProfileTables& profile) : profile_(profile) {}

  const Track& add(ThreadId thread);
  void rename(std::size_t track, ThreadId thread) { tracks_[track].thread = thread; }

  [[nodiscard]] const std::vector<Track>& all() const { return tracks_; }
  /// For each process, the track that it is named after.
  [[nodiscard]] std::vector<Track> main_tracks() const;

  [[nodiscard]] std::string process_name(const Track& main_track) const;
  [[nodiscard]] std::string thread_name(const Track& track) const;

 private:
  class Numbers {
   public:
    std::int64_t take(std::int64_t wanted);

   private:
    std::set<std::int64_t> taken_;
    std::int64_t next_free_ = 1;
  };

  const ProfileTables& profile_;
  std::vector<Track> tracks_;
  std::map<std::pair<SourceId, std::int64_t>, std::int64_t> processes_;
  Numbers pids_;
  Numbers tids_;
};

/// A thread's title for viewers without processes: "worker (4102)", prefixed by the input if there are
/// several.
std::string thread_title(const ProfileTables& profile, ThreadId thread);

}  // namespace stackpipe
