#include "readers/perf/data/replay.hpp"

#include <array>
#include <utility>

#include "core/text/strings.hpp"
#include "core/text/units.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::perf_data {

Replay::Replay(const Recording& recording, const EventPlan& plan, const ModuleFinder& finder,
               Symbols& symbols, const Limits& limits)
    : header_(recording.header),
      plan_(plan),
      records_(recording),
      processes_(header_, finder, limits),
      walker_(processes_, finder, limits),
      sink_(plan, symbols),
      left_out_(header_.events.size()) {
  if (plan.waits && plan.waits->comes_from_switches) {
    waits_.emplace(
        processes_, sink_,
        plan.waits->has_cpu_samples ? std::nullopt : std::optional(walker_.site_named("[running]")));
  }
}

bool Replay::fill(SampleChunk& chunk) {
  if (has_ended_) return false;
  chunk.entries.clear();
  chunk.sites.clear();
  sink_.start(chunk);
  constexpr std::size_t most_entries = 1 << 13;
  constexpr std::size_t most_sites = 1 << 18;
  while (chunk.entries.size() < chunk_size_ && chunk.sites.size() < most_sites) {
    const OrderedRecords::Timed* const timed = records_.next();
    if (timed == nullptr) {
      finish();
      break;
    }
    if (timed->time <= INT64_MAX) latest_time_ = std::max(latest_time_, timed->time);
    take(timed->record);
  }
  // The first chunk is small, so that symbol tables are soon being read.
  chunk_size_ = most_entries;
  chunk.new_sites = walker_.take_new_sites();
  chunk.kernel = processes_.kernel_image() != nullptr ? processes_.kernel_image()->module : nullptr;
  return true;
}

void Replay::take(const RawRecord& record) {
  switch (record.type) {
    case RecordType::sample:
      return take_sample(record, std::nullopt);
    case RecordType::deferred_callchain:
      return take_deferred_chain(record);
    case RecordType::context_switch:
    case RecordType::context_switch_cpu_wide:
      if (waits_) waits_->take_switch(record, origin_of(record, header_));
      return;
    case RecordType::lost:
      lost_records_ += record.fields().read<std::array<std::uint64_t, 2>>()[1];
      return;
    case RecordType::lost_samples:
      lost_samples_ += record.fields().u64();
      return;
    case RecordType::throttle:
      ++throttlings_;
      return;
    default:
      if (waits_ && record.type == RecordType::exit) waits_->take_exit(record, origin_of(record, header_));
      processes_.take(record);
  }
}

void Replay::take_sample(const RawRecord& record, std::optional<std::string_view> user_chain) {
  read_sample(record, header_, sample_);
  const Origin origin = sample_.origin;
  const EventPlan::Use& use = plan_.uses[origin.event];
  const bool feeds_waits =
      use.shows_switches ? waits_.has_value() : use.is_off_cpu_total && plan_.waits && !waits_;
  if (!use.source && !feeds_waits && sample_.counts.empty()) {
    ++left_out_[origin.event];
    return;
  }
  constexpr std::size_t most_deferred = 1 << 14;
  const auto cookie = user_chain || !sample_.callchain ? std::nullopt : deferred_cookie(*sample_.callchain);
  if (cookie && deferred_count_ < most_deferred) {
    deferred_[origin.tid].push_back(
        {{record.type, record.misc, {}, record.offset}, std::string(record.body), *cookie});
    ++deferred_count_;
    return;
  }

  const Attributes& attributes = header_.events[origin.event].attributes;
  const SampleSink::Moment moment{processes_.thread(origin.pid, origin.tid), record.offset, origin.time,
                                  origin.cpu};
  std::vector<SiteId>& sites = sink_.sites();
  SampleSink::Stack stack{static_cast<std::uint32_t>(sites.size())};
  walker_.walk(sample_, record.cpu_mode(), moment.thread, user_chain, sites);
  stack.end = static_cast<std::uint32_t>(sites.size());
  if (feeds_waits && waits_) waits_->note_stack(origin.tid, std::span(sites).subspan(stack.first));
  if (feeds_waits && !waits_) sink_.add_total_of_waits(moment, stack, sample_.period);
  if (sample_.counts.empty()) return add_sample(origin.event, moment, stack, sample_.period);

  // Each counter of the group gets what it has counted since the leader's last sample.
  constexpr std::uint64_t is_inherited = 2;
  for (const auto& [id, total] : sample_.counts) {
    const auto event = header_.events_by_id.find(id);
    if (event == header_.events_by_id.end())
      record.fields().fail("has a counter that the header does not describe");
    const std::int32_t owner = (attributes.flags & is_inherited) != 0 ? origin.tid : 0;
    const std::uint64_t before = std::exchange(last_totals_[{id, owner}], total);
    if (total > before) add_sample(event->second, moment, stack, total - before);
  }
}

void Replay::add_sample(std::size_t event, const SampleSink::Moment& moment, SampleSink::Stack stack,
                        std::uint64_t period) {
  if (plan_.uses[event].source) {
    sink_.add_sample(plan_.uses[event], moment, stack, period);
  } else {
    ++left_out_[event];
  }
}

void Replay::take_deferred_chain(const RawRecord& record) {
  ByteCursor in = record.fields();
  const std::uint64_t cookie = in.u64();
  release_deferred(origin_of(record, header_).tid, cookie, in.take_array(in.u64(), 8));
}

/// Samples with another cookie have lost their user stack.
void Replay::release_deferred(std::int32_t tid, std::uint64_t cookie, std::string_view user_chain) {
  auto held = deferred_.extract(tid);
  if (!held) return;
  deferred_count_ -= held.mapped().size();
  for (Deferred& sample : held.mapped()) {
    sample.record.body = sample.body;
    take_sample(sample.record, sample.cookie == cookie ? user_chain : "");
  }
}

void Replay::finish() {
  has_ended_ = true;
  while (!deferred_.empty()) release_deferred(deferred_.begin()->first, 0, "");
  if (waits_) waits_->finish(latest_time_);
}

void Replay::tally(Batch& out) const {
  for (std::size_t i = 0; i < left_out_.size(); ++i) {
    const std::string& name = header_.events[i].name;
    if (left_out_[i] > 0) {
      out.tally({counter("perf.other_event"), printable(name),
                 printable(contains(name, ",") ? json_string(name) : name)},
                left_out_[i]);
    }
  }
  walker_.tally(out);
  // Since Linux 6.0, perf ends a recording with each event's own count of the same losses.
  for (const auto& [kind, count] :
       {std::pair(counter("perf.lost_records"), std::max(lost_records_, lost_samples_)),
        std::pair(counter("perf.throttled"), throttlings_),
        std::pair(counter("perf.late_records"), records_.late_records()),
        std::pair(counter("perf.wait_without_stack"), waits_ ? waits_->waits_without_stack() : 0)}) {
    if (count > 0) out.tally({kind}, count);
  }
  if (header_.is_unfinished) {
    out.tally({counter("perf.unfinished")});
  } else if (const std::optional<std::uint64_t> offset =
                 records_.cut_at() ? records_.cut_at() : header_.features_cut_at) {
    out.cut_off(*offset, "");
    if (*offset < header_.data_end && header_.is_data_cut)
      out.tally({counter("perf.cut"),
                 format_size(static_cast<double>(*offset - std::min(*offset, header_.data_start))),
                 format_size(static_cast<double>(header_.data_end - header_.data_start))});
  }
}

}  // namespace stackpipe::perf_data
