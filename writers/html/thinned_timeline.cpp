#include "writers/html/thinned_timeline.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/text/escape.hpp"
#include "core/text/json.hpp"
#include "writers/flamegraph/palette.hpp"
#include "writers/flamegraph/short_name.hpp"
#include "writers/shared/tracks.hpp"

namespace stackpipe::html {
namespace {

constexpr std::size_t most_spans = 150'000;
constexpr std::size_t most_stretches = 30'000;

Time grown(Time limit) { return limit + std::min(limit / 4 + 1, INT64_MAX - limit); }

}  // namespace

void ThinnedTimeline::end(std::size_t track, FrameId frame, std::size_t depth, Time start, Time time) {
  Track& own = tracks_[track];
  if (depth == 0) {
    own.busy_time += time - start;
    mark_busy(own.busy, start, time);
    if (stretches_ > most_stretches + tracks_.size()) thin_busy();
  }
  if (time - start < shortest_) return;
  own.spans.push_back({start, time, frame, static_cast<std::uint32_t>(depth)});
  if (++spans_ > most_spans) thin_spans();
}

void ThinnedTimeline::mark_busy(std::vector<std::pair<Time, Time>>& busy, Time start, Time end) {
  if (!busy.empty() && start - busy.back().second < shortest_pause_) {
    busy.back().second = end;
  } else {
    busy.emplace_back(start, end);
    ++stretches_;
  }
}

/// A callee is never longer than its caller, so what is left still nests.
void ThinnedTimeline::thin_spans() {
  std::vector<Time> lengths;
  for (const Track& track : tracks_) {
    for (const Span& span : track.spans) lengths.push_back(span.end - span.start);
  }
  const auto cut = lengths.begin() + static_cast<std::ptrdiff_t>(lengths.size() / 4);
  std::nth_element(lengths.begin(), cut, lengths.end());
  shortest_ = *cut + 1;
  for (Track& track : tracks_)
    spans_ -= std::erase_if(track.spans, [&](const Span& span) { return span.end - span.start < shortest_; });
}

void ThinnedTimeline::thin_busy() {
  while (stretches_ > most_stretches / 2 + tracks_.size()) {
    shortest_pause_ = grown(shortest_pause_);
    stretches_ = 0;
    for (Track& track : tracks_) {
      for (const auto& [start, end] : std::exchange(track.busy, {})) mark_busy(track.busy, start, end);
    }
  }
}

std::string ThinnedTimeline::finish() {
  timeline_.finish();
  std::erase_if(tracks_, [](const Track& track) { return track.busy.empty(); });
  std::ranges::stable_sort(tracks_, std::greater<>(), &Track::busy_time);
  Time origin = INT64_MAX;
  for (const Track& track : tracks_) origin = std::min(origin, track.busy[0].first);
  const auto microseconds = [](Int128 time) { return Json::verbatim(format_decimal(time, 3)); };

  IdMap<TextId, std::size_t> numbers;
  Json::Items names;
  Json::Items threads;
  for (const Track& track : tracks_) {
    Json::Items busy;
    for (const auto& [start, end] : track.busy)
      busy.insert(busy.end(), {microseconds(Int128{start} - origin), microseconds(end - start)});
    Json::Items spans;
    for (const Span& span : track.spans) {
      std::size_t& number = numbers[profile_.symbols.name_id(span.frame)];
      if (number == 0) {
        const FrameText frame = profile_.symbols.frame(span.frame);
        const std::string name = printable(frame.name);
        names.push_back(Json::array(
            {name, flamegraph::short_name(name), flamegraph::palettes().front().colour_of(frame)}));
        number = names.size();
      }
      spans.insert(spans.end(), {microseconds(Int128{span.start} - origin),
                                 microseconds(span.end - span.start), span.depth, number - 1});
    }
    threads.push_back(Json::object({{"name", printable(thread_title(profile_, track.thread))},
                                    {"busyTime", microseconds(track.busy_time)},
                                    {"busy", Json::array(busy)},
                                    {"spans", Json::array(spans)}}));
  }
  return Json::object({{"shortest", microseconds(shortest_)},
                       {"names", Json::array(names)},
                       {"threads", Json::array(threads, {.after_comma = "\n"})}})
      .text();
}

}  // namespace stackpipe::html
