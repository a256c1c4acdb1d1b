#include "writers/chrome/trace_writer.hpp"

#include <utility>

#include "core/text/escape.hpp"
#include "core/version.hpp"

namespace stackpipe::chrome {

TraceWriter::TraceWriter(const WriterContext& context)
    : profile_(context.profile),
      out_(context.out),
      tracks_(profile_),
      timeline_(profile_, context.metric, *this, context.notes) {
  out_ << R"({"displayTimeUnit":"ms","otherData":{"version":"stackpipe )" << program_version()
       << R"(","pipeline_hash":")" << context.pipeline_hash << R"("},"traceEvents":[)";
}

void TraceWriter::finish() {
  timeline_.finish();
  for (const std::string& event : tracks_.name_events()) out_ << std::exchange(separator_, ",\n") << event;
  out_ << "\n]}\n";
}

void TraceWriter::open_track(std::size_t /*track*/, ThreadId thread) { tracks_.add(thread); }

void TraceWriter::close_track(std::size_t track, ThreadId thread) { tracks_.rename(track, thread); }

Output& TraceWriter::begin_event(FrameId frame) {
  std::string& opening = openings_[profile_.symbols.name_id(frame)];
  if (opening.empty())
    opening =
        R"({"name":)" + json_string(spell(profile_.symbols.frame(frame).name)) + R"(,"cat":"cpu","ph":)";
  return out_ << std::exchange(separator_, ",\n") << opening;
}

}  // namespace stackpipe::chrome
