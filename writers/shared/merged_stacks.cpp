#include "writers/shared/merged_stacks.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace stackpipe {

MergedStacks::MergedStacks(const ProfileTables& profile, StackNames& names, Settings settings)
    : profile_(profile), names_(names), settings_(settings) {
  // Reserved memory costs nothing until it is used, while growing would copy.
  const std::size_t likely_paths = profile.stacks.size() * 3 / 2;
  paths_.reserve(likely_paths);
  value_places_.reserve(likely_paths);
  // Most paths have no value, and `ulimit -v` counts what is reserved.
  values_.reserve(std::min<std::size_t>(likely_paths, 1 << 21));
  memos_.make_room(profile.stacks.size());
  if (settings.keeps_frames) frames_.make_room(profile.stacks.size());
}

void MergedStacks::add(const Sample& sample, Value value) {
  if (value.is_zero()) return;
  const NameId root = names_.root_of(sample.thread);
  waiting_[root].push_back(
      {value, sample.stack, PathId::root, compares_ && profile_.source_of(sample.thread).is_baseline});
  // Without roots there is nothing to group, and small batches stay in the cache.
  constexpr std::size_t most_with_roots = 1 << 16;
  if (++waiting_count_ >= (root == NameId::none ? 256 : most_with_roots)) add_waiting();
}

void MergedStacks::add_waiting() {
  for (auto& [root, samples] : waiting_) add_waiting(root, samples);
  waiting_.clear();
  waiting_count_ = 0;
}

void MergedStacks::add_waiting(NameId root, std::span<Waiting> samples) {
  if (settings_.keeps_frames) is_root_[root] = 1;
  constexpr std::size_t lead = 8;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const StackId ahead = samples[std::min(i + lead, samples.size() - 1)].stack;
    memos_.prefetch(ahead);
    profile_.stacks.prefetch(ahead);
    samples[i].end = path_of(root, samples[i].stack);
  }
  if (paths_.size() > value_places_.size()) value_places_.resize(paths_.size());
  for (const Waiting& sample : samples) {
    std::uint32_t& place = value_places_[index_of(sample.end)];
    if (place == 0) {
      place = static_cast<std::uint32_t>(values_.size());
      values_.emplace_back();
    }
    if (compares_) values_before_.resize(values_.size());
    (sample.is_before ? values_before_ : values_)[place] += sample.value;
  }
}

[[gnu::flatten]] PathId MergedStacks::forward_path(NameId root, StackId stack) {
  const bool is_empty = stack == StackId::empty;
  for (; stack != StackId::empty; stack = profile_.stacks.parent(stack)) {
    if (const Memo& memo = memos_[stack]; memo.path != PathId::root && memo.root == root) break;
    pending_.push_back(stack);
  }
  PathId path = memos_[stack].path;
  if (stack == StackId::empty && root != NameId::none) path = paths_.child(PathId::root, root);
  if (is_empty) return paths_.child(path, names_.empty_stack());
  for (; !pending_.empty(); pending_.pop_back()) {
    path = extend(path, profile_.stacks.key(pending_.back()));
    memos_[pending_.back()] = {root, path};
  }
  return path;
}

PathId MergedStacks::reverse_path(NameId root, StackId stack) {
  PathId path = stack == StackId::empty ? paths_.child(PathId::root, names_.empty_stack()) : PathId::root;
  for (; stack != StackId::empty; stack = profile_.stacks.parent(stack)) {
    path = extend(path, profile_.stacks.key(stack));
  }
  return root == NameId::none ? path : paths_.child(path, root);
}

PathId MergedStacks::extend(PathId path, FrameId frame) {
  path = paths_.child(path, names_.of(frame));
  if (!settings_.keeps_frames) return path;
  std::uint32_t& kept = frames_[path];
  if (kept == 0 ||
      (kept != index_of(frame) + 1 && is_preferred(profile_.symbols, frame, id_at<FrameId>(kept - 1))))
    kept = index_of(frame) + 1;
  return path;
}

void MergedStacks::finish() {
  add_waiting();
  value_places_.resize(paths_.size());
  memos_ = {};
  paths_.drop_index();
  const std::size_t size = paths_.size();
  children_ends_.assign(size + 2, 0);
  for (std::size_t path = 1; path < size; ++path)
    ++children_ends_[index_of(paths_.parent(id_at<PathId>(path))) + 2];
  std::partial_sum(children_ends_.begin(), children_ends_.end(), children_ends_.begin());
  children_.resize(size - 1);
  for (std::size_t path = 1; path < size; ++path) {
    children_[children_ends_[index_of(paths_.parent(id_at<PathId>(path))) + 1]++] = id_at<PathId>(path);
  }
}

}  // namespace stackpipe
