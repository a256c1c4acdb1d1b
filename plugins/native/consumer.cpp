#include "plugins/native/consumer.hpp"

#include <utility>

#include "plugins/native/declaration.hpp"

namespace stackpipe::native {

Consumer::Consumer(const Declaration& declaration, const Options& options, const ProfileTables& profile)
    : Instance(declaration, &options), profile_(profile) {
  serve<&Consumer::on_frame>(frame);
  serve<&Consumer::on_thread>(thread);
  serve<&Consumer::on_label>(label);
  serve<&Consumer::on_metric>(metric);

  serve<&Consumer::on_source>(source);
}

bool Consumer::hold(const Sample& sample) {
  if (held.empty()) frames_held_ = 0;
  held.push_back(sample);
  frames_held_ += profile_.stacks.depth(sample.stack);
  return held.size() >= 1024 || frames_held_ >= 1 << 16;
}

void Consumer::show(Callback callback) {
  const std::size_t metrics = profile_.metrics.size();
  shown_.clear();

  frames_.clear();
  values_.clear();
  labels_looked_up_.clear();
  // The samples point into these vectors, which therefore must not reallocate.
  frames_.reserve(frames_held_);
  values_.reserve(held.size() * metrics);
  for (const Sample& sample : held) {
    if (!is_shown(sample)) continue;
    const std::uint32_t kind = sample.is_gap ? SP_GAP : sample.is_wait ? SP_WAIT : SP_ORDINARY;
    profile_.stacks.path(sample.stack, path_);
    shown_.push_back({frames_.data() + frames_.size(), path_.size(), values_.data() + values_.size(), metrics,
                      sample.time, sample.period, thread_ids.issue(sample.thread),
                      sample.labels == LabelsId::none ? 0 : labels_ids.issue(sample.labels), kind});
    for (const FrameId id : path_) frames_.push_back(frame_ids.issue(id));
    for (std::size_t i = 0; i < metrics; ++i) values_.push_back(public_amount(sample.value(i).billionths()));
  }
  if (!shown_.empty()) call(callback, state, shown_.data(), shown_.size());
}

void Consumer::hold_for_survey(const Sample& sample) {
  is_surveying_ = true;
  if (hold(sample)) end_survey();
}

void Consumer::end_survey() {
  if (!std::exchange(is_surveying_, false)) return;
  show(component.survey);
  held.clear();
}

void Consumer::on_frame(sp_id id, sp_frame* out) {
  const FrameId frame = frame_ids.redeem(id);
  const FrameText found = profile_.symbols.frame(frame);
  const int flags = (found.kind == CodeKind::kernel ? SP_FRAME_KERNEL : 0) |
                    (found.kind == CodeKind::jit ? SP_FRAME_JIT : 0) |
                    (found.inlined ? SP_FRAME_INLINED : 0) | (found.unfinished ? SP_FRAME_UNFINISHED : 0) |
                    (found.location != LocationId::none ? SP_HAS_ADDRESS : 0) |
                    (found.unsymbolized ? SP_UNSYMBOLIZED : 0);
  const Location at = profile_.symbols.location(found.location);
  required(out) = {text_of(profile_.symbols.name_with_mark(frame)),
                   text_of(found.module),
                   text_of(found.file),
                   found.line,
                   static_cast<std::uint32_t>(flags),
                   found.start_line,
                   at.address,
                   at.mapping_start,
                   at.mapping_limit,
                   at.file_offset,
                   text_of(at.build_id)};
}

void Consumer::on_thread(sp_id id, sp_thread* out) {
  const ThreadText found = id == 0 ? ThreadText{} : profile_.symbols.thread(thread_ids.redeem(id));
  required(out) = {text_of(found.name), found.pid, found.tid, index_of(found.source)};
}

int Consumer::on_label(sp_id id, std::size_t index, sp_label* out) {
  if (id == 0) return 0;
  const auto [entry, is_new] = labels_looked_up_.try_emplace(id);
  if (is_new) entry->second = profile_.symbols.labels(labels_ids.redeem(id));
  if (index >= entry->second.size()) return 0;
  required(out) = {text_of(entry->second[index].first), text_of(entry->second[index].second)};
  return 1;
}

int Consumer::on_source(std::size_t index, sp_source* out) {
  if (index >= profile_.sources.size()) return 0;
  const Source& found = profile_.sources[index];
  required(out) = public_source(found, max_gaps_.try_emplace(index, found.max_gap.to_string()).first->second);
  return 1;
}

int Consumer::on_metric(std::size_t index, sp_text* name, sp_text* unit) {
  if (index >= profile_.metrics.size()) return 0;
  required(name) = text_of(profile_.metrics[index].name);
  required(unit) = text_of(profile_.metrics[index].unit);
  return 1;
}

}  // namespace stackpipe::native
