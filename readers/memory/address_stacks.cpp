#include "readers/memory/address_stacks.hpp"

#include "core/text/pattern.hpp"
#include "core/text/strings.hpp"
#include "readers/memory/memory.hpp"

namespace stackpipe::memory {

void AddressStacks::add(Stack stack) {
  limits_.depth.check(stack.addresses.size());
  held_.add(sizeof stack + stack.addresses.size() * sizeof(std::uint64_t) +
            stack.values.size() * sizeof(Value));
  for (const std::uint64_t address : stack.addresses) highest_address_ = std::max(highest_address_, address);
  stacks_.push_back(std::move(stack));
}

void AddressStacks::add_mapping(std::string_view line, bool may_be_cut, std::uint64_t place, Batch& out) {
  const std::optional<std::uint64_t> end = map_.add(line);
  if (!end)
    return may_be_cut ? out.cut_off(place, line) : out.skip(place, "not a line of a memory map", line);
  if (!may_be_cut) end_of_map_ = std::max(end_of_map_, *end);
  // No code lies above the main thread's stack, so a higher address is only a fault of the unwinder.
  if (line.ends_with("[stack]")) end_of_map_ = UINT64_MAX;
}

const std::vector<FrameId>& AddressStacks::frames_at(std::uint64_t address, bool is_return) {
  const auto [entry, is_new] = frames_.try_emplace({address, is_return});
  limits_.names.check(frames_.size());
  if (is_new) entry->second = map_.frames_at(address, is_return, names_);
  return entry->second;
}

/// The library is known by its path, as distributions strip the names of its inner functions.
bool AddressStacks::is_in_jemalloc(std::uint64_t address) const {
  const MemoryMap::Mapping* const mapping = map_.find(address);
  return mapping != nullptr && base_name(mapping->binary.path).starts_with("libjemalloc");
}

/// A build of jemalloc may give its functions a prefix, as Rust's does.
bool AddressStacks::is_allocator(FrameId frame) {
  static const Pattern name(
      R"(^(?:_rjem_)?(?:je_)?(?:[cmv]alloc|pvalloc|realloc|[mrx]allocx|(?:posix_)?memalign|aligned_alloc|)"
      R"(malloc_default|operator new(?:\[\])?|(?:newImpl|fallback_impl)(?:<.*>)?)$)");
  const auto [entry, is_new] = allocators_.try_emplace(frame);
  if (is_new) entry->second = name.matches(symbols_.name_while_reading(frame));
  return entry->second;
}

void AddressStacks::finish(Time period, Batch& out) {
  if (end_of_map_ == 0 || highest_address_ > end_of_map_) out.tally({own_counter("memory_map.open")});
  const ThreadId thread = symbols_.intern(ThreadText{});
  const bool is_heap = kind_ == Kind::heap;
  std::vector<FrameId> frames;
  for (const Stack& stack : stacks_) {
    std::span addresses(stack.addresses);
    while (is_heap && addresses.size() > 1 && is_in_jemalloc(addresses.front()))
      addresses = addresses.subspan(1);
    frames.clear();
    for (std::size_t i = addresses.size(); i-- > 0;) {
      const std::vector<FrameId>& named = frames_at(addresses[i], is_heap || i > 0);
      frames.insert(frames.end(), named.begin(), named.end());
    }
    if (is_heap)
      frames.erase(std::ranges::find_if(frames, [&](FrameId frame) { return is_allocator(frame); }),
                   frames.end());
    out.add({.line = stack.place, .period = period, .thread = thread}, frames, stack.values);
  }
  names_.report();
}

}  // namespace stackpipe::memory
