#include "writers/shared/stack_ranks.hpp"

#include <utility>

namespace stackpipe {

std::vector<std::uint32_t> rank_stacks(const ProfileTables& profile) {
  const auto text_of = [&](FrameId id) {
    const FrameText frame = profile.symbols.frame(id);
    return std::tuple(frame.name, frame.mark, frame.module, frame.file, frame.line, frame.inlined, frame.kind,
                      frame.unfinished, frame.unsymbolized, frame.start_line,
                      profile.symbols.location(frame.location));
  };
  const auto& stacks = profile.stacks;
  std::vector<StackId> siblings(stacks.size() - 1);
  for (std::size_t i = 0; i < siblings.size(); ++i) siblings[i] = id_at<StackId>(i + 1);
  std::ranges::sort(siblings, [&](StackId a, StackId b) {
    return stacks.parent(a) != stacks.parent(b) ? stacks.parent(a) < stacks.parent(b)
                                                : text_of(stacks.key(a)) < text_of(stacks.key(b));
  });
  // A stack's rank is its place in a walk of the tree: after its parent and all under its earlier siblings.
  std::vector<std::uint32_t> sizes(stacks.size(), 1);
  for (std::size_t i = stacks.size(); i-- > 1;) sizes[index_of(stacks.parent(id_at<StackId>(i)))] += sizes[i];
  std::vector<std::uint32_t> ranks(stacks.size());
  std::vector<std::uint32_t> taken(stacks.size(), 1);
  for (const StackId stack : siblings) {
    const std::uint32_t parent = index_of(stacks.parent(stack));
    ranks[index_of(stack)] =
        ranks[parent] + std::exchange(taken[parent], taken[parent] + sizes[index_of(stack)]);
  }
  return ranks;
}

}  // namespace stackpipe
