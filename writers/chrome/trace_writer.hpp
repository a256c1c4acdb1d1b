#pragma once

#include <string>

#include "core/component/writer.hpp"
#include "writers/shared/timeline.hpp"
#include "writers/shared/tracks.hpp"

namespace stackpipe::chrome {

/// The base of both encodings. It owns the timeline and the tracks, and writes the JSON around the events.
class TraceWriter : public Writer, protected SpanSink {
 public:
  explicit TraceWriter(const WriterContext& context);

  void write(const Sample& sample) final { timeline_.add(sample); }
  void finish() override;

 protected:
  void open_track(std::size_t track, ThreadId thread) override;
  void close_track(std::size_t track, ThreadId thread) override;

  /// The pieces of `timing` are written one after another, following the event's `"ph":`.
  void write_event(std::size_t track, FrameId frame, std::initializer_list<std::string_view> timing);

  [[nodiscard]] virtual std::string spell(std::string_view name) { return std::string(name); }

 private:
  struct Events {
    std::string ids;  ///< `"pid":1,"tid":2`
    std::string held{};
  };

  void write_held();

  const ProfileTables& profile_;
  Output& out_;
  Tracks tracks_;
  std::vector<Events> events_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> tracks_with_held_;  ///< By pid and tid.
  std::size_t held_ = 0;
  Timeline timeline_;
  IdMap<TextId, std::string> openings_;
  std::string_view separator_ = "\n";
};

std::unique_ptr<Writer> make_slice_writer(const WriterContext& context);

}  // namespace stackpipe::chrome
