#include "writers/shared/tracks.hpp"

#include <fmt/core.h>

namespace stackpipe {
namespace {

/// An input with several events has a source for each, so only the one with the default metric is counted.
bool is_one_input(const ProfileTables& profile, bool counts_baseline) {
  std::size_t inputs = 0;
  for (auto source = profile.sources.begin(); source != profile.sources.end() && inputs < 2; ++source) {
    if (profile.measures(*source, 0) && (counts_baseline || !source->is_baseline)) ++inputs;
  }
  return inputs < 2;
}

}  // namespace

std::int64_t Tracks::Numbers::take(std::int64_t wanted) {
  if (wanted > 0 && wanted <= INT32_MAX && taken_.insert(wanted).second) return wanted;
  while (!taken_.insert(next_free_).second) ++next_free_;
  return next_free_;
}

const Tracks::Track& Tracks::add(ThreadId thread) {
  const ThreadText text = profile_.symbols.thread(thread);
  const auto [process, is_new] = processes_.try_emplace({text.source, text.pid});
  if (is_new) process->second = pids_.take(text.pid);
  return tracks_.emplace_back(Track{thread, process->second, tids_.take(text.tid)});
}

std::vector<Tracks::Track> Tracks::main_tracks() const {
  std::map<std::int64_t, const Track*> main_tracks;
  for (const Track& track : tracks_) {
    const ThreadText text = profile_.symbols.thread(track.thread);
    const Track*& main_track = main_tracks[track.pid];
    if (main_track == nullptr || (text.tid == text.pid && text.tid != unknown_id)) main_track = &track;
  }
  std::vector<Track> found;
  for (const auto& [pid, track] : main_tracks) found.push_back(*track);
  return found;
}

std::string Tracks::process_name(const Track& main_track) const {
  const ThreadText text = profile_.symbols.thread(main_track.thread);
  // Without a pid, the threads may be of many processes, and no one name fits.
  std::string name = text.pid == unknown_id ? "profile"
                     : text.name.empty()    ? "process"
                                            : std::string(text.name);
  if (text.pid != unknown_id && text.pid != main_track.pid) name += fmt::format(" (pid {})", text.pid);
  if (profile_.sources[index_of(text.source)].has_estimated_stacks) name += " (stacks are estimates)";
  if (is_one_input(profile_, true)) return name;
  const std::string& input = profile_.sources[index_of(text.source)].name;
  return text.pid == unknown_id ? input : input + ": " + name;
}

std::string Tracks::thread_name(const Track& track) const {
  const ThreadText text = profile_.symbols.thread(track.thread);
  std::string name = text.name.empty() ? "thread" : std::string(text.name);
  if (text.tid != unknown_id && text.tid != track.tid) name += fmt::format(" (tid {})", text.tid);
  return name;
}

std::string thread_title(const ProfileTables& profile, ThreadId thread) {
  const ThreadText text = profile.symbols.thread(thread);
  std::string title(text.name.empty() ? "thread" : text.name);
  if (text.tid >= 0) title += fmt::format(" ({})", text.tid);
  if (profile.source_of(thread).has_estimated_stacks) title += " (stacks are estimates)";
  return !is_one_input(profile, false) ? profile.source_of(thread).name + ": " + title : title;
}

}  // namespace stackpipe
