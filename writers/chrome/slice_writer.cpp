#include <fmt/format.h>

#include <set>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "core/text/units.hpp"
#include "writers/chrome/trace_writer.hpp"

namespace stackpipe::chrome {
namespace {

// These names were found by loading a slice under each event name that Chrome DevTools' trace engine knows,
// and keeping those that broke the load or vanished. `Profile` and `CpuProfile` do that in speedscope.
constexpr std::string_view reserved =
    "AbortPostTaskCallback ActivateLayerTree BeginMainThreadFrame BeginRemoteFontLoad CommitLoad "
    "CompositeLayers CpuProfile DOMStats FireIdleCallback FrameCommittedInBrowser FunctionCall "
    "InteractiveTime InvalidateLayout LargestImagePaint::Candidate LargestTextPaint::Candidate "
    "LayoutInvalidationTracking LayoutShift MarkDOMContent MarkLoad MetaCharsetCheck NeedsBeginFrameChanged "
    "Paint PaintImage PaintTimingVisualizer::Viewport ParseHTML PreloadRenderBlockingStatusChange Profile "
    "ProfileChunk RenderFrameHostImpl::DidCommitSameDocumentNavigation RequestIdleCallback "
    "RequestMainThreadFrame ResourceChangePriority ResourceFinish ResourceMarkAsCached "
    "ResourceReceiveResponse ResourceReceivedData ResourceSendRequest ResourceWillSendRequest "
    "RunPostTaskCallback SchedulePostTaskCallback ScheduleStyleInvalidationTracking "
    "ScheduleStyleRecalculation SetLayerTreeId SoftNavigationStart StyleInvalidatorInvalidationTracking "
    "StyleRecalcInvalidationTracking SyntheticNetworkRequest SyntheticSoftFirstContentfulPaint TimerFire "
    "TimerInstall TracingSessionIdForWorker TracingStartedInBrowser TracingStartedInPage UpdateLayoutTree "
    "UserTiming::Measure WebSocketCreate WebSocketDestroy WebSocketReceive "
    "WebSocketReceiveHandshakeResponse WebSocketSend WebSocketSendHandshakeRequest firstContentfulPaint "
    "firstPaint largestContentfulPaint::Candidate largestContentfulPaint::CandidateForSoftNavigation "
    "navigationStart process_name thread_name";

/// Whether a viewer mistakes a slice with this name for one of Chrome's own events, and fails on it.
bool is_reserved_name(std::string_view name) {
  static const std::set<std::string_view> names = [] {
    std::set<std::string_view> words;
    for (std::string_view rest = reserved; !rest.empty();) words.insert(take_word(rest));
    return words;
  }();
  return names.contains(name);
}

/// Writes complete (`X`) events in the only form that Perfetto, DevTools and speedscope all nest correctly:
/// times are whole, non-negative microseconds, each slice ends a microsecond before the next begins, and a
/// parent comes before any child that starts with it.
class SliceWriter final : public TraceWriter {
 public:
  explicit SliceWriter(const WriterContext& context)
      : TraceWriter(context),
        notes_(context.notes),
        origin_(std::min<std::int64_t>(0, microseconds(context.profile.earliest()))) {}

  void finish() override {
    TraceWriter::finish();
    if (too_short_ > 0) {
      notes_.warn(fmt::format(
          "the trace leaves out {} shorter than 1 µs, which viewers misdraw; events: begin-end keeps all",
          count_of(too_short_, "span")));
    }
    if (origin_ < 0) {
      notes_.remark(fmt::format("the trace is moved {} later, as viewers drop times below 0",
                                format_duration(-1000 * static_cast<double>(origin_))));
    }
    constexpr std::size_t deepest_in_perfetto = 255;
    if (deepest_ > deepest_in_perfetto) {
      notes_.remark(fmt::format("the trace is {} deep; some versions of Perfetto draw only {}",
                                count_of(deepest_, "frame"), deepest_in_perfetto));
    }
  }

 private:
  struct Slice {
    FrameId frame;
    std::int64_t start;
    std::int64_t duration;
  };

  struct Track {
    std::vector<std::int64_t> open_starts;
    std::vector<Slice> waiting_for_parents;
    std::int64_t covered_until = 0;  ///< The latest end so far, which no parent may end before.
    bool is_closing = false;
  };

  static std::int64_t microseconds(Time time) { return time / 1000 + (time % 1000 > 0 ? 1 : 0); }

  void open_track(std::size_t track, ThreadId thread) override {
    TraceWriter::open_track(track, thread);
    tracks_.emplace_back();
  }

  void close_track(std::size_t track, ThreadId thread) override {
    TraceWriter::close_track(track, thread);
    tracks_[track].is_closing = true;
  }

  void begin(std::size_t track, FrameId /*frame*/, std::size_t depth, Time time) override {
    tracks_[track].open_starts.push_back(microseconds(time) - origin_);
    deepest_ = std::max(deepest_, depth + 1);
  }

  void end(std::size_t number, FrameId frame, std::size_t /*depth*/, Time /*start*/, Time time) override {
    Track& track = tracks_[number];
    const std::int64_t start = track.open_starts.back();
    const std::int64_t true_end = microseconds(time) - origin_;
    track.open_starts.pop_back();
    // At the end of a track there is room to show the frames that only its last sample has.
    if (true_end == start && !track.is_closing) {
      ++too_short_;
      return;
    }
    track.covered_until = std::max({true_end - 1, start + 1, track.covered_until});
    std::vector<Slice>& waiting = track.waiting_for_parents;
    waiting.push_back({frame, start, track.covered_until - start});
    if (!track.open_starts.empty() && track.open_starts.back() == start) return;
    for (; !waiting.empty() && waiting.back().start == start; waiting.pop_back()) {
      const fmt::format_int from(start);
      const fmt::format_int length(waiting.back().duration);
      write_event(number, waiting.back().frame,
                  {R"("X","ts":)", {from.data(), from.size()}, R"(,"dur":)", {length.data(), length.size()}});
    }
  }

  std::string spell(std::string_view name) override {
    if (!is_reserved_name(name)) return std::string(name);
    notes_.remark(
        fmt::format("the trace calls {0} {0}(), as viewers fail on the bare name", printable(name)));
    return std::string(name) + "()";
  }

  Notes& notes_;
  std::int64_t origin_;
  std::vector<Track> tracks_;
  std::uint64_t too_short_ = 0;
  std::size_t deepest_ = 0;
};

}  // namespace

std::unique_ptr<Writer> make_slice_writer(const WriterContext& context) {
  return std::make_unique<SliceWriter>(context);
}

}  // namespace stackpipe::chrome
