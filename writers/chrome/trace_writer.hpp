#pragma once

#include <string>

#include "core/component/writer.hpp"
#include "core/timeline/timeline.hpp"
#include "writers/chrome/tracks.hpp"

namespace stackpipe::chrome {

/// What the two encodings share: the timeline, the tracks, and the JSON around the events.
class TraceWriter : public Writer, protected SpanSink {
 public:
  explicit TraceWriter(const WriterContext& context);

  void write(const Sample& sample) final { timeline_.add(sample); }
  void finish() override;

 protected:
  void open_track(std::size_t track, ThreadId thread) override;
  void close_track(std::size_t track, ThreadId thread) override;

  /// Writes an event up to its `"ph":`. The caller adds that and its times, and then calls `end_event`.
  Output& begin_event(FrameId frame);
  void end_event(std::size_t track, FrameId frame) {
    if (profile_.symbols.frame(frame).unfinished) out_ << R"(,"args":{"unfinished":true})";
    out_ << ',' << tracks_.ids(track) << '}';
  }

  [[nodiscard]] virtual std::string spell(std::string_view name) { return std::string(name); }

 private:
  const Profile& profile_;
  Output& out_;
  Tracks tracks_;
  Timeline timeline_;
  IdMap<TextId, std::string> openings_;
  std::string_view separator_ = "\n";
};

std::unique_ptr<Writer> make_slice_writer(const WriterContext& context);

}  // namespace stackpipe::chrome
