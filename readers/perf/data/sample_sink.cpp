#include "readers/perf/data/sample_sink.hpp"

#include <array>

#include "core/text/strings.hpp"

namespace stackpipe::perf_data {
namespace {

Time as_time(std::uint64_t nanoseconds) {
  return static_cast<Time>(std::min<std::uint64_t>(nanoseconds, INT64_MAX));
}

}  // namespace

SampleSink::Stack SampleSink::add_stack(std::span<const SiteId> sites) {
  const auto first = static_cast<std::uint32_t>(chunk_->sites.size());
  chunk_->sites.insert(chunk_->sites.end(), sites.begin(), sites.end());
  return {first, static_cast<std::uint32_t>(chunk_->sites.size())};
}

Record SampleSink::record_for(std::size_t source, const Moment& moment, std::optional<WaitState> state) {
  Thread& thread = moment.thread;
  if (thread.ids.size() <= source) thread.ids.resize(source + 1);
  std::optional<ThreadId>& id = thread.ids[source];
  if (!id) {
    const std::string name = thread.name.value_or(':' + std::to_string(thread.tid));
    id = symbols_.intern(ThreadText{id_at<SourceId>(source), thread.pid, thread.tid, trim(name)});
  }
  Record record{.line = moment.offset, .thread = *id, .is_wait = state.has_value()};
  if (plan_.contents.sources[source].timing == Timing::clock) record.time = as_time(moment.time);
  if (!moment.cpu && !state) return record;
  const std::uint64_t key =
      (moment.cpu ? *moment.cpu + std::uint64_t{1} : 0) * 4 + (state ? index_of(*state) + 1 : 0);
  const auto [known, is_new] = labels_.try_emplace(key);
  if (is_new) {
    Labels labels;
    if (moment.cpu) labels.emplace_back("cpu", std::to_string(*moment.cpu));
    if (state)
      labels.emplace_back("state", std::array{"blocked", "preempted", "running"}.at(index_of(*state)));
    known.value() = symbols_.intern(std::move(labels));
  }
  record.labels = known->second;
  return record;
}

void SampleSink::add_sample(const EventPlan::Use& use, const Moment& moment, Stack stack,
                            std::uint64_t period) {
  const std::size_t source = use.source.value();
  SampleChunk::Entry entry{
      record_for(source, moment, std::nullopt), stack.first, stack.end, true, {use.metric, period}};
  entry.record.period = use.period_is_time ? as_time(period) : plan_.contents.sources[source].event.period;
  if (plan_.waits && plan_.waits->has_cpu_samples && plan_.waits->wall_source == source)
    entry.second_amount = {plan_.waits->wall_metric, static_cast<std::uint64_t>(entry.record.period)};
  chunk_->entries.push_back(entry);
}

void SampleSink::add_wait(const Moment& moment, Stack stack, std::uint64_t duration, WaitState state) {
  const EventPlan::Waits& waits = plan_.waits.value();
  const auto add_to = [&](std::size_t source, std::size_t metric) {
    SampleChunk::Entry entry{record_for(source, moment, state),
                             stack.first,
                             stack.end,
                             source == waits.source,
                             {metric, duration}};
    entry.record.period = as_time(duration);
    chunk_->entries.push_back(entry);
  };
  add_to(waits.wall_source, waits.wall_metric);
  if (state == WaitState::running) return;
  add_to(waits.source, waits.off_cpu_metric);
}

void SampleSink::add_total_of_waits(const Moment& moment, Stack stack, std::uint64_t duration) {
  const std::size_t first = chunk_->entries.size();
  // A single long wait has the time of its end.
  const bool has_time = moment.time <= INT64_MAX && moment.time >= duration;
  add_wait({moment.thread, moment.offset, has_time ? moment.time - duration : 0, std::nullopt}, stack,
           duration, WaitState::blocked);
  // A total is placed a nanosecond before all samples, so that it overlaps none of them on a timeline.
  Record& among_samples = chunk_->entries[first].record;
  if (has_time || plan_.contents.sources[plan_.waits.value().wall_source].timing != Timing::clock) return;
  among_samples.time = plan_.first_time - 1;
  among_samples.period = 1;
}

}  // namespace stackpipe::perf_data
