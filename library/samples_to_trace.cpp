#include "stackpipe/samples_to_trace.hpp"

#include <fmt/core.h>

#include <cmath>
#include <stackpipe/plugin.hpp>
#include <stdexcept>

#include "library/registry.hpp"
#include "library/run/run.hpp"

namespace stackpipe {
namespace {

/// The samples in time order. The pipeline uses their ranks as times, so that each double is kept exactly.
using Ranked = std::vector<const TraceSample*>;

class RankFeeder final : public plugin::SampleFeeder {
 public:
  static plugin::About about() {
    return {.name = "ranks", .summary = "The caller's samples", .flags = SP_HAS_TIMES};
  }

  RankFeeder(const Host& host, const Ranked& ranked) : SampleFeeder(host), ranked_(ranked) {}

  void finish() override {
    std::vector<plugin::Id> stack;
    for (std::size_t rank = 0; rank < ranked_.size(); ++rank) {
      stack.clear();
      for (const std::string& name : ranked_[rank]->names) stack.push_back(frame_id(name));
      add(stack, {}, {.time = static_cast<std::int64_t>(rank)});
    }
  }

 private:
  const Ranked& ranked_;
};

class EventCollector final : public plugin::SpanWriter {
 public:
  static plugin::About about() {
    return {.name = "events", .summary = "The caller's events", .flags = SP_NO_FILE};
  }

  EventCollector(const Host& host, const Ranked& ranked, std::vector<TraceEvent>& events)
      : SpanWriter(host), ranked_(ranked), events_(events) {}

  void take_span(const sp_span& span) override {
    const bool begins = span.end == SP_UNKNOWN;
    events_.push_back({begins ? TraceEvent::Kind::start : TraceEvent::Kind::end,
                       ranked_[static_cast<std::size_t>(begins ? span.start : span.end)]->ts,
                       std::string(frame(span.frame).name)});
  }

 private:
  const Ranked& ranked_;
  std::vector<TraceEvent>& events_;
};

}  // namespace

std::vector<TraceEvent> samples_to_trace(const std::vector<TraceSample>& samples, std::size_t min_count) {
  Ranked ranked;
  for (const TraceSample& sample : samples) {
    if (std::isnan(sample.ts))
      throw std::invalid_argument(fmt::format("the ts of sample {} is NaN", ranked.size()));
    ranked.push_back(&sample);
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto* a, const auto* b) { return a->ts < b->ts; });
  if (ranked.size() < std::max<std::size_t>(min_count, 1)) return {};

  std::vector<TraceEvent> events;
  plugin::LinkedPlugin own("samples_to_trace");
  own.add<RankFeeder>(ranked).add<EventCollector>(ranked, events);
  // Unlike run_yaml, this looks for no plugins, has no limits and spills nothing: the caller holds it all
  // already.
  const Registry registry = make_registry({}, {own.get()});
  Pipeline pipeline =
      parse_pipeline(fmt::format("{{readers: [ranks], filters: [min_count: {}], writers: [events]}}",
                                 std::max<std::size_t>(min_count, 1)),
                     "samples_to_trace", {}, registry);
  pipeline.limits = Limits::highest();
  run_pipeline(pipeline, {.jobs = 1, .samples_held = ranked.size() + 1}, registry);
  return events;
}

}  // namespace stackpipe
