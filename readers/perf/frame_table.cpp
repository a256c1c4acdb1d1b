#include "readers/perf/frame_table.hpp"

#include "readers/perf/names.hpp"

namespace stackpipe::perf {

FrameTable::Meaning FrameTable::meaning_of(const FrameLine& frame) {
  const std::uint64_t context =
      hash_text(frame.module) + (frame.is_kernel_address ? 1 : 0) + (frame.is_inlined ? 2 : 0);
  return symbols_seen_.get(Fingerprint::of(frame.symbol, context), [&] { return intern(frame); });
}

FrameTable::Meaning FrameTable::intern(const FrameLine& frame) {
  std::vector<FrameId> group;
  for (const std::string& name : frame_names(frame)) {
    group.push_back(symbols_.intern(FrameText{.name = name,
                                              .module = frame.module == "[unknown]" ? "" : frame.module,
                                              .kind = code_kind(frame),
                                              .inlined = frame.is_inlined || !group.empty()}));
  }
  if (group.size() == 1) return index_of(group[0]);
  const auto [entry, is_new] =
      group_numbers_.try_emplace(group, static_cast<Meaning>(groups_.size()) | group_mark);
  if (is_new) groups_.push_back(&entry->first);
  return entry->second;
}

void FrameTable::append_group(Meaning meaning, std::vector<FrameId>& leaf_first) const {
  const std::vector<FrameId>& group = *groups_[meaning ^ group_mark];
  leaf_first.insert(leaf_first.end(), group.rbegin(), group.rend());
}

FrameId FrameTable::locate(FrameId frame, const SourceLine& source, std::string_view text) {
  if (source.file.empty() && !source.is_inlined) return frame;
  return located_.get(Fingerprint::of(text, index_of(frame)),
                      [&] { return symbols_.locate(frame, source.file, source.line, source.is_inlined); });
}

}  // namespace stackpipe::perf
