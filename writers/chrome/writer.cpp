#include "writers/builtin.hpp"
#include "writers/chrome/trace_writer.hpp"

namespace stackpipe::chrome {
namespace {

/// Writes the timeline's events as they are, to the nanosecond.
class BeginEndWriter final : public TraceWriter {
 public:
  using TraceWriter::TraceWriter;

 private:
  void begin(std::size_t track, FrameId frame, std::size_t /*depth*/, Time time) override {
    write_event(track, frame, {R"("B","ts":)", format_decimal(time, 3)});
  }

  void end(std::size_t track, FrameId frame, std::size_t /*depth*/, Time /*start*/, Time time) override {
    write_event(track, frame, {R"("E","ts":)", format_decimal(time, 3)});
  }
};

}  // namespace
}  // namespace stackpipe::chrome

stackpipe::WriterType stackpipe::chrome_writer() {
  return {.about = {.name = "chrome",
                    .summary = "A timeline as Trace Event JSON, for Perfetto, Chrome DevTools and speedscope",
                    .example = "chrome: {path: out/trace.json, filters: [smooth, min_count]}",
                    .options = {{.name = "events",
                                 .type = OptionType::choice,
                                 .default_value = "complete",
                                 .help = "complete loads right in every viewer, and may move an edge by 1 "
                                         "µs. begin-end is exact.",
                                 .choices = {"complete", "begin-end"}}}},
          .endings = {".json"},
          .needs = always({.order = Order::per_thread, .time = Needs::Time::shown}),
          .make = [](const WriterContext& context) -> std::unique_ptr<Writer> {
            if (context.options.text("events") == "complete") return chrome::make_slice_writer(context);
            return std::make_unique<chrome::BeginEndWriter>(context);
          }};
}
