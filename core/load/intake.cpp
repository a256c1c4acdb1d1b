#include "core/load/intake.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "core/text/escape.hpp"

namespace stackpipe {

void Intake::start_input(std::vector<std::size_t> places, const Labels& labels, const Contents& contents) {
  ++inputs_started_;
  has_byte_offsets_ = contents.has_byte_offsets;
  derived_ = contents.derived;
  input_labels_ = labels;
  known_nodes_ = {};
  metric_places_ = std::move(places);
  collection_.totals.resize(collection_.profile.metrics.size());
  collection_.baseline_totals.resize(collection_.totals.size());
  const std::vector<SourceId>& sources = collection_.position.sources;
  has_events_ =
      std::ranges::any_of(sources, [&](SourceId id) { return !source_at(id).event.metrics.empty(); });
  if (has_events_) collection_.other_event_samples.resize(collection_.totals.size());
  has_baseline_ = std::ranges::any_of(sources, [&](SourceId id) { return source_at(id).is_baseline; });
  sample_.is_call_log =
      needs_.order != Order::any && !sources.empty() && source_at(sources.back()).is_call_log;
  sample_.values.assign(std::ranges::max(metric_places_) + 1, Value{});
}

void Intake::take_samples(const Batch& batch, std::uint64_t first_line) {
  const std::uint64_t records_before = collection_.records;
  const Value samples_before = collection_.totals[0];
  const Value baseline_before = collection_.baseline_totals[0];
  Time earliest = INT64_MAX;
  const bool has_several_sources = collection_.position.sources.size() > 1;
  const std::vector<Batch::Entry>& entries = batch.entries();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    constexpr std::size_t lead = 8;
    if (i + lead < entries.size()) {
      const Batch::Entry& ahead = entries[i + lead];
      ahead.node == NodeId::root ? known_stacks_.prefetch(ahead.stack_key)
                                 : known_nodes_.prefetch(ahead.node);
    }
    const Record& record = entries[i].record;
    if (!take_values(batch.values(i), first_line + record.line) && !record.is_gap) continue;
    sample_.is_gap = record.is_gap;
    sample_.is_wait = record.is_wait;
    sample_.time = record.time;
    sample_.period = record.period;
    if (needs_.squares) sample_.squares = squares_of(record);
    sample_.ordinal = collection_.records++;
    const Known<ThreadId>& thread = known_threads_[record.thread];
    sample_.thread = thread.input == inputs_started_ ? thread.id : place(record.thread);
    Time& first = has_several_sources ? source_at(sources_of_threads_[sample_.thread]).earliest : earliest;
    first = std::min(first, record.time);
    if (has_events_) count_for_own_event(sample_.thread, first_line + record.line);
    if (has_baseline_) count_for_baseline();
    // In a trace that was made from samples, nearly all gaps between events have no length.
    if (!stores_zero_samples_ && sample_.value(collection_.profile.default_metric).is_zero()) continue;
    sample_.labels = needs_.labels.others != WantedLabels::Others::none || !needs_.labels.keys.empty()
                         ? relabelled(record.labels)
                         : LabelsId::none;
    sample_.stack = stack_of(batch, i, first_line + record.line);
    collection_.store->add(sample_);
  }
  Report::Input& input = collection_.report.inputs.back();
  input.records += collection_.records - records_before;
  input.samples += collection_.totals[0] - samples_before;
  if (!input.is_baseline) input.samples -= collection_.baseline_totals[0] - baseline_before;

  // The events of one recording start together. The recordings in one stored file do not.
  std::map<std::string_view, Time> starts;
  for (const SourceId id : collection_.position.sources) {
    Time& start = starts.try_emplace(source_at(id).name, earliest).first->second;
    start = std::min(start, source_at(id).earliest);
  }
  for (const SourceId id : collection_.position.sources) source_at(id).earliest = starts[source_at(id).name];
}

void Intake::count_for_baseline() {
  const Source& source = source_at(sources_of_threads_[sample_.thread]);
  if (!source.is_baseline) return;
  for (std::size_t metric = collection_.profile.measures(source, 0) ? 0 : 1; metric < sample_.values.size();
       ++metric)
    collection_.baseline_totals[metric] += sample_.values[metric];
}

void Intake::count_for_own_event(ThreadId thread, std::uint64_t line) {
  const Source& source = source_at(sources_of_threads_[thread]);
  for (std::size_t metric = 1; metric < sample_.values.size(); ++metric) {
    if (!sample_.values[metric].is_zero() && !source.measures(metric))
      throw RunError(fmt::format("{}: the sample has a value of {}, which its event does not measure",
                                 place_of(line), describe(collection_.profile.metrics[metric])));
  }
  if (collection_.profile.measures(source, 0)) return;
  collection_.totals[0] -= sample_.count();
  if ((collection_.other_event_samples[source.event.metrics[0]] += sample_.count()) > Value::largest())
    throw MergeError(place_of(line) + ": the total of samples overflows 64 bits");
}

Squares Intake::squares_of(const Record& record) const {
  const std::size_t metric = collection_.profile.default_metric;
  return metric == 0 || !record.squares.is_zero() ? record.squares
                                                  : Squares::of(sample_.value(metric), sample_.count());
}

ThreadId Intake::place(ThreadId thread) {
  const auto [own_id, source, name, key] =
      collection_.profile.symbols.place(thread, collection_.position.sources);
  const ThreadId id =
      merges_threads_ ? threads_by_name_.try_emplace({source, name}, own_id).first->second : own_id;
  Report::Input& input = collection_.report.inputs.back();
  sources_of_threads_[id] = source;
  const Source& own = source_at(source);
  if (collection_.profile.measures(own, 0) && own.is_baseline == input.is_baseline)
    input.thread_keys.insert(key);
  input.threads = input.thread_keys.size();
  known_threads_[thread] = {inputs_started_, id};
  return id;
}

/// Adds the labels of the input's reader and path.
LabelsId Intake::relabelled(LabelsId id) {
  if (input_labels_.empty()) return id;
  Known<LabelsId>& known = known_labels_[id];
  if (std::exchange(known.input, inputs_started_) == inputs_started_) return known.id;
  Labels labels = collection_.profile.symbols.labels_while_reading(id);
  for (const auto& label : input_labels_) {
    if (std::ranges::count(labels, label.first, &Labels::value_type::first) == 0) labels.push_back(label);
  }
  return known.id = collection_.profile.symbols.intern(std::move(labels));
}

StackId Intake::stack_of(const Batch& batch, std::size_t entry, std::uint64_t line) {
  const Batch::Entry& found = batch.entries()[entry];
  try {
    if (found.node != NodeId::root) return intern(batch.tree(), found.node);
    return known_stacks_.get(found.stack_key, [&] { return intern(batch.frames(entry)); });
  } catch (const LimitError& error) {
    throw error.at(place_of(line));
  }
}

[[gnu::flatten]] StackId Intake::intern(const CallTree& tree, NodeId node) {
  if (const StackId known = known_nodes_[node]; known != StackId::empty) return known;
  collection_.profile.limits.depth.check(tree.depth(node));
  for (pending_nodes_.clear(); node != NodeId::root && known_nodes_[node] == StackId::empty;
       node = tree.parent(node))
    pending_nodes_.push_back(node);
  StackId stack = known_nodes_[node];
  for (; !pending_nodes_.empty(); pending_nodes_.pop_back()) {
    stack = collection_.profile.stacks.child(stack, tree.key(pending_nodes_.back()));
    known_nodes_[pending_nodes_.back()] = stack;
  }
  return stack;
}

std::string Intake::place_of(std::uint64_t line) const {
  return describe_place(collection_.report.inputs.back().name, line + (has_byte_offsets_ ? 0 : 1),
                        has_byte_offsets_);
}

/// A new stack mostly starts as the last new one did, and that part needs no walk through the tree.
[[gnu::flatten]] StackId Intake::intern(std::span<const FrameId> frames) {
  collection_.profile.limits.depth.check(frames.size());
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

void Intake::record_skips(const Batch& batch, std::uint64_t first_line) {
  Report& report = collection_.report;
  Report::Input& input = report.inputs.back();
  input.lines += batch.lines();
  input.skipped += batch.skipped();
  input.skipped_prose += batch.skipped_prose();
  input.is_cut = input.is_cut || batch.is_cut_off();
  for (const SkippedLine& skipped : batch.first_skipped()) {
    const Report::Skip skip{input.name, first_line + skipped.line + (has_byte_offsets_ ? 0 : 1),
                            skipped.complaint, has_byte_offsets_};
    if (strict_) throw RunError(skip.in_words());
    if (report.first_skipped.size() < Batch::skips_shown) report.first_skipped.push_back(skip);
  }
  for (const auto& [tally, count] : batch.tallies()) {
    if (tally.kind() == Counter::Kind::cut) {
      if (strict_) throw RunError(printable(input.name) + ": " + tally.in_words(count));
      input.is_cut = true;
    }
    report.add_tally(tally, count);
  }
}

/// Returns false if all of the record's values are 0.
inline bool Intake::take_values(std::span<const Value> values, std::uint64_t line) {
  bool weighs = false;
  for (std::size_t own = 0; own < metric_places_.size(); ++own) {
    const std::size_t metric = metric_places_[own];
    const Value value = own < values.size() ? values[own] : Value{};
    sample_.values[metric] = value;
    weighs = weighs || !value.is_zero();
    if ((collection_.totals[metric] += value) > Value::largest()) refuse_overflow(metric, line);
  }
  if (derived_) {
    const std::size_t metric = metric_places_.back();
    sample_.values[metric] = sample_.values[metric_places_[derived_->from]].times(derived_->factor);
    if ((collection_.totals[metric] += sample_.values[metric]) > Value::largest())
      refuse_overflow(metric, line);
  }
  return weighs;
}

void Intake::refuse_overflow(std::size_t metric, std::uint64_t line) const {
  throw MergeError(fmt::format("{}: the total of {} overflows 64 bits", place_of(line),
                               describe(collection_.profile.metrics[metric])));
}

}  // namespace stackpipe
