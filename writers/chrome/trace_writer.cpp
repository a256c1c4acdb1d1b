#include "writers/chrome/trace_writer.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/component/version.hpp"
#include "core/text/escape.hpp"
#include "core/text/json.hpp"

namespace stackpipe::chrome {

TraceWriter::TraceWriter(const WriterContext& context)
    : profile_(context.profile),
      out_(context.out),
      tracks_(profile_),
      timeline_(profile_, context.metric, *this, context.notes) {
  const Json stamp =
      Json::object({{"version", fmt::format("stackpipe {}", program_version())},
                    {"pipeline_hash", context.pipeline_hash},
                    {"incomplete", Json(incomplete_note).only_if(profile_.is_incomplete())},
                    {"slices", Json("calls").only_if(profile_.has_calls())},
                    {"note", Json(estimated_stacks_note).only_if(profile_.has_estimated_stacks())}});
  out_ << Json::object_start({{"displayTimeUnit", "ms"}, {"otherData", stamp}}) << R"("traceEvents":[)";
}

void TraceWriter::finish() {
  timeline_.finish();
  write_held();
  const auto write_name = [&](std::string_view kind, const Tracks::Track& track, const Json& args) {
    out_ << std::exchange(separator_, ",\n")
         << Json::object({{"name", kind},
                          {"cat", "__metadata"},
                          {"ph", "M"},
                          {"ts", 0},
                          {"pid", track.pid},
                          {"tid", track.tid},
                          {"args", args}})
                .text();
  };
  for (const Tracks::Track& track : tracks_.main_tracks())
    write_name("process_name", track, Json::object({{"name", tracks_.process_name(track)}}));
  for (const Tracks::Track& track : tracks_.all()) {
    // The name that viewers show may have the real tid added, so our reader gets the thread's own too.
    const std::string shown = tracks_.thread_name(track);
    const std::string_view own = profile_.symbols.thread(track.thread).name;
    write_name(
        "thread_name", track,
        Json::object({{"name", shown}, {"stackpipe_name", Json(own).only_if(!own.empty() && own != shown)}}));
  }
  out_ << "\n]}\n";
}

void TraceWriter::open_track(std::size_t /*track*/, ThreadId thread) {
  const Tracks::Track& track = tracks_.add(thread);
  events_.push_back({fmt::format(R"("pid":{},"tid":{})", track.pid, track.tid)});
}

void TraceWriter::close_track(std::size_t track, ThreadId thread) { tracks_.rename(track, thread); }

void TraceWriter::write_event(std::size_t track, FrameId frame,
                              std::initializer_list<std::string_view> timing) {
  std::string& opening = openings_[profile_.symbols.name_id(frame)];
  if (opening.empty())
    opening =
        R"({"name":)" + json_string(spell(profile_.symbols.frame(frame).name)) + R"(,"cat":"cpu","ph":)";
  std::string& held = events_[track].held;
  const std::size_t size_before = held.size();
  if (held.empty()) tracks_with_held_[{tracks_.all()[track].pid, tracks_.all()[track].tid}] = track;
  held.append(",\n").append(opening);
  for (const std::string_view piece : timing) held += piece;
  held.append(profile_.symbols.frame(frame).unfinished ? R"(,"args":{"unfinished":true},)" : ",")
      .append(events_[track].ids) += '}';
  if ((held_ += held.size() - size_before) > 1 << 20) write_held();
}

/// Writes the buffered events thread by thread, sorted by pid and tid, so that viewers agree on the order of
/// threads and two traces can be compared.
void TraceWriter::write_held() {
  for (const auto& [ids, track] : std::exchange(tracks_with_held_, {})) {
    const std::string held = std::exchange(events_[track].held, {});
    out_ << std::exchange(separator_, ",\n") << std::string_view(held).substr(2);
  }
  held_ = 0;
}

}  // namespace stackpipe::chrome
