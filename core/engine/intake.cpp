#include "core/engine/intake.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/text/escape.hpp"

namespace stackpipe {

void Intake::use_metrics(std::vector<std::size_t> places) {
  metric_places_ = std::move(places);
  collection_.totals.resize(collection_.profile.metrics.size());
  collection_.baseline_totals.resize(collection_.totals.size());
  sample_.is_exact = collection_.profile.sources.back().is_exact;
  sample_.values.assign(*std::max_element(metric_places_.begin(), metric_places_.end()) + 1, Value{});
}

void Intake::take(const Batch& batch, std::uint64_t first_line) {
  book_skips(batch, first_line);
  const std::vector<Value> totals_before = collection_.totals;
  Time earliest = INT64_MAX;
  const std::vector<Batch::Entry>& entries = batch.entries();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    constexpr std::size_t lead = 8;
    if (i + lead < entries.size()) known_stacks_.prefetch(entries[i + lead].stack_key);
    const Record& record = entries[i].record;
    if (!take_values(batch.values(i), first_line + record.line) && !record.is_absent) continue;
    sample_.is_absent = record.is_absent;
    sample_.time = record.time;
    earliest = std::min(earliest, record.time);
    sample_.period = record.period;
    sample_.ordinal = collection_.records++;
    sample_.thread = record.thread;
    sample_.labels = keeps_labels_ ? record.labels : LabelsId::none;
    sample_.stack = known_stacks_.get(entries[i].stack_key, [&] { return intern(batch.frames(i)); });
    if (std::exchange(known_threads_[record.thread], 1) == 0) collection_.threads.insert(record.thread);
    collection_.store->add(sample_);
  }
  Report::Input& input = collection_.report.inputs.back();
  input.samples += collection_.totals[0] - totals_before[0];
  for (std::size_t i = 0; input.is_baseline && i < totals_before.size(); ++i) {
    collection_.baseline_totals[i] += collection_.totals[i] - totals_before[i];
  }
  for (Source& source :
       std::span(collection_.profile.sources).subspan(index_of(collection_.position.first_source))) {
    source.earliest = std::min(source.earliest, earliest);
  }
}

/// A new stack mostly starts as the last new one did, and that part needs no walk through the tree.
StackId Intake::intern(std::span<const FrameId> frames) {
  std::size_t shared = 0;
  while (shared < frames.size() && shared < last_path_.size() && last_path_[shared].first == frames[shared])
    ++shared;
  last_path_.resize(frames.size());
  StackId stack = shared == 0 ? StackId::empty : last_path_[shared - 1].second;
  for (std::size_t depth = shared; depth < frames.size(); ++depth) {
    stack = collection_.profile.stacks.child(stack, frames[depth]);
    last_path_[depth] = {frames[depth], stack};
  }
  return stack;
}

void Intake::book_skips(const Batch& batch, std::uint64_t first_line) {
  Report& report = collection_.report;
  Report::Input& input = report.inputs.back();
  input.lines += batch.lines();
  input.skipped += batch.skipped();
  for (const SkippedLine& skipped : batch.first_skipped()) {
    const std::uint64_t line = first_line + skipped.line + 1;
    if (strict_) throw RunError(fmt::format("{}:{}: {}", printable(input.name), line, skipped.complaint));
    if (report.first_skipped.size() < Batch::skips_shown) {
      report.first_skipped.push_back({input.name, line, skipped.complaint});
    }
  }
  for (const auto& [tally, count] : batch.tallies()) {
    // A tally may quote the input, and so there is no end to the kinds.
    constexpr std::size_t most_kinds = 50;
    const bool has_room = report.tallies.size() < most_kinds || report.tallies.contains(tally);
    report.tallies[has_room ? tally
                            : Tally{tally.kind, tally.noun,
                                    tally.noun.empty() ? "there are still other warnings"
                                                       : "of still other kinds"}] += count;
  }
}

/// False for a record that weighs nothing at all, such as a folded line with the count 0.
bool Intake::take_values(std::span<const Value> values, std::uint64_t line) {
  bool weighs = false;
  for (std::size_t own = 0; own < metric_places_.size(); ++own) {
    const std::size_t metric = metric_places_[own];
    const Value value = own < values.size() ? values[own] : Value{};
    sample_.values[metric] = value;
    weighs = weighs || !value.is_zero();
    if ((collection_.totals[metric] += value) > Value::largest()) {
      throw RunError(fmt::format("{}:{}: the total of {} overflows 64 bits",
                                 printable(collection_.report.inputs.back().name), line + 1,
                                 describe(collection_.profile.metrics[metric])));
    }
  }
  return weighs;
}

}  // namespace stackpipe
