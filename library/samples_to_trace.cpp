#include "stackpipe/samples_to_trace.hpp"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "filters/builtin.hpp"
#include "writers/shared/timeline.hpp"

namespace stackpipe {
namespace {

/// The timeline runs on the samples' ranks, so that every double comes back exactly as it went in.
class EventCollector final : public Outlet, private SpanSink {
 public:
  EventCollector(const Profile& profile, const std::vector<const TraceSample*>& ranked)
      : profile_(profile), ranked_(ranked), timeline_(profile, 0, *this, notes_) {}

  void pass(const Sample& sample, StackId stack) override {
    Sample filtered = sample;
    filtered.stack = stack;
    timeline_.add(filtered);
  }

  void pass_as(const Sample& /*sample*/, ThreadId /*thread*/) override {
    throw std::logic_error("min_count keeps threads");
  }
  void drop(const Sample& /*sample*/) override { throw std::logic_error("min_count drops no sample"); }

  void emit(const Sample& /*sample*/) override { throw std::logic_error("min_count makes no sample"); }

  std::vector<TraceEvent> finish() {
    timeline_.finish();
    return std::move(events_);
  }

 private:
  void begin(std::size_t /*track*/, FrameId frame, std::size_t /*depth*/, Time rank) override {
    add(TraceEvent::Kind::start, frame, rank);
  }
  void end(std::size_t /*track*/, FrameId frame, std::size_t /*depth*/, Time /*start*/, Time rank) override {
    add(TraceEvent::Kind::end, frame, rank);
  }
  void open_track(std::size_t /*track*/, ThreadId /*thread*/) override {}
  void close_track(std::size_t /*track*/, ThreadId /*thread*/) override {}

  void add(TraceEvent::Kind kind, FrameId frame, Time rank) {
    events_.push_back(
        {kind, ranked_[static_cast<std::size_t>(rank)]->ts, std::string(profile_.symbols.frame(frame).name)});
  }

  const Profile& profile_;
  const std::vector<const TraceSample*>& ranked_;
  Notes notes_;
  Timeline timeline_;
  std::vector<TraceEvent> events_;
};

}  // namespace

std::vector<TraceEvent> samples_to_trace(const std::vector<TraceSample>& samples, std::size_t min_count) {
  std::vector<const TraceSample*> ranked;
  for (const TraceSample& sample : samples) {
    if (std::isnan(sample.ts))
      throw std::invalid_argument(fmt::format("the ts of sample {} is NaN", ranked.size()));
    ranked.push_back(&sample);
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto* a, const auto* b) { return a->ts < b->ts; });

  // The caller holds it all already.
  Profile profile(Limits::highest());
  profile.sources.push_back({.name = "samples", .timing = Timing::clock});
  const FilterType type = min_count_filter();
  Options options(type.about.options, "samples_to_trace");
  options.set("count", {std::to_string(std::max<std::size_t>(min_count, 1))}, "min_count");
  const std::unique_ptr<Filter> filter = type.make(options, profile);

  EventCollector collector(profile, ranked);
  Sample sample{.thread = profile.symbols.intern(ThreadText{}), .values = {Value::whole(1)}};
  for (const TraceSample* given : ranked) {
    sample.stack = StackId::empty;
    for (const std::string& name : given->names) {
      sample.stack = profile.stacks.child(sample.stack, profile.symbols.intern(FrameText{name}));
    }
    filter->push(sample, collector);
    ++sample.time;
  }
  filter->finish(collector);
  return collector.finish();
}

}  // namespace stackpipe
