#include "writers/shared/sums.hpp"

#include "writers/shared/stack_ranks.hpp"

namespace stackpipe {

void Sums::add(const Sample& sample) {
  const auto both = [](std::uint64_t high, std::uint64_t low) { return high << 32 | low; };
  const auto [context, is_new_context] =
      context_numbers_.try_emplace(both(index_of(sample.thread), index_of(sample.labels)), contexts.size());
  if (is_new_context) contexts.emplace_back(sample.thread, sample.labels);
  const auto [row, is_new] =
      row_numbers_.try_emplace(both(index_of(sample.stack), context->second), rows.size());
  if (is_new)
    rows.push_back({sample.stack, id_at<ContextId>(context->second), Values(profile_.metrics.size())});
  rows[row->second].squares += sample.squares;
  for (std::size_t i = 0; i < sample.values.size(); ++i) rows[row->second].values[i] += sample.values[i];
}

void Sums::sort() {
  std::vector<std::tuple<SourceId, std::int64_t, std::int64_t, std::string_view, Labels>> texts;
  for (const auto& [id, labels] : contexts) {
    const ThreadText thread = profile_.symbols.thread(id);
    texts.emplace_back(thread.source, thread.pid, thread.tid, thread.name, profile_.symbols.labels(labels));
  }
  const std::vector<std::uint32_t> ranks = rank_stacks(profile_);
  std::ranges::sort(rows, [&](const Row& a, const Row& b) {
    return std::tie(ranks[index_of(a.stack)], texts[index_of(a.context)]) <
           std::tie(ranks[index_of(b.stack)], texts[index_of(b.context)]);
  });
}

ExportedSums::ExportedSums(const ProfileTables& profile, bool keeps_places)
    : tables(profile.limits), profile_(profile), keeps_places_(keeps_places) {
  tables.metrics = profile.metrics;
}

void ExportedSums::add(Sample sample) {
  if (sample.is_gap) return;
  if (!profile_.measures(profile_.source_of(sample.thread), 0)) sample.values[0] = {};
  if (std::ranges::all_of(sample.values, &Value::is_zero)) return;
  sample.stack = stacks_.get(sample.stack, [&](StackId caller, StackId stack) {
    std::optional<FrameId>& frame = frames_[profile_.stacks.key(stack)];
    if (!frame) {
      const FrameText text = profile_.symbols.frame(profile_.stacks.key(stack));
      frame = tables.symbols.intern(keeps_places_ ? FrameText{.name = text.name,
                                                              .module = text.module,
                                                              .file = text.file,
                                                              .line = text.line,
                                                              .inlined = text.inlined,
                                                              .start_line = text.start_line}
                                                  : FrameText{text.name});
    }
    return tables.stacks.child(caller, *frame);
  });
  std::optional<ThreadId>& thread = threads_[sample.thread];
  if (!thread) {
    ThreadText text = profile_.symbols.thread(sample.thread);
    text.source = {};
    thread = tables.symbols.intern(text);
  }
  std::optional<LabelsId>& labels = labels_[sample.labels];
  if (!labels) labels = tables.symbols.intern(profile_.symbols.labels(sample.labels));
  sample.thread = *thread;
  sample.labels = *labels;
  sums.add(sample);
}

}  // namespace stackpipe
