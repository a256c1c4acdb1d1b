#include "writers/chrome/tracks.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"

namespace stackpipe::chrome {
namespace {

std::string name_event(std::string_view kind, const std::string& ids, const std::string& name) {
  return fmt::format(R"({{"name":"{}","cat":"__metadata","ph":"M","ts":0,{},"args":{{"name":{}}}}})", kind,
                     ids, json_string(name));
}

}  // namespace

std::int64_t Tracks::Numbers::take(std::int64_t wanted) {
  if (wanted > 0 && wanted <= INT32_MAX && taken_.insert(wanted).second) return wanted;
  while (!taken_.insert(next_free_).second) ++next_free_;
  return next_free_;
}

void Tracks::add(ThreadId thread) {
  const ThreadText text = profile_.symbols.thread(thread);
  const auto [process, is_new] = processes_.try_emplace({text.source, text.pid});
  if (is_new) process->second = pids_.take(text.pid);
  const std::int64_t tid = tids_.take(text.tid);
  tracks_.push_back(
      {thread, process->second, tid, fmt::format(R"("pid":{},"tid":{})", process->second, tid)});
}

std::vector<std::string> Tracks::name_events() const {
  std::map<std::int64_t, const Track*> main_tracks;
  for (const Track& track : tracks_) {
    const ThreadText text = profile_.symbols.thread(track.thread);
    const Track*& main_track = main_tracks[track.pid];
    if (main_track == nullptr || (text.tid == text.pid && text.tid != unknown_id)) main_track = &track;
  }
  std::vector<std::string> events;
  events.reserve(main_tracks.size() + tracks_.size());
  for (const auto& [pid, track] : main_tracks)
    events.push_back(name_event("process_name", track->ids, process_name(*track)));
  for (const Track& track : tracks_)
    events.push_back(name_event("thread_name", track.ids, thread_name(track)));
  return events;
}

std::string Tracks::process_name(const Track& main_track) const {
  const ThreadText text = profile_.symbols.thread(main_track.thread);
  // Without a pid, the threads may be of many processes, and no one name fits.
  std::string name = text.pid == unknown_id ? "profile"
                     : text.name.empty()    ? "process"
                                            : std::string(text.name);
  if (text.pid != unknown_id && text.pid != main_track.pid) name += fmt::format(" (pid {})", text.pid);
  if (profile_.sources.size() == 1) return name;
  const std::string& input = profile_.sources[index_of(text.source)].name;
  return text.pid == unknown_id ? input : input + ": " + name;
}

std::string Tracks::thread_name(const Track& track) const {
  const ThreadText text = profile_.symbols.thread(track.thread);
  std::string name = text.name.empty() ? "thread" : std::string(text.name);
  if (text.tid != unknown_id && text.tid != track.tid) name += fmt::format(" (tid {})", text.tid);
  return name;
}

}  // namespace stackpipe::chrome
