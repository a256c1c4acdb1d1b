#pragma once

#include "readers/json/held_bytes.hpp"
#include "readers/shared/memory_map.hpp"

namespace stackpipe::memory {

/// Holds stacks of addresses until the memory map at the end of their profile is read.
class AddressStacks {
 public:
  enum class Kind {
    cpu,   ///< The first address of a stack is where the program was interrupted.
    heap,  ///< All are return addresses, and the first few are within the allocator.
  };

  struct Stack {
    std::uint64_t place = 0;                 ///< Its line or byte offset.
    std::vector<std::uint64_t> addresses{};  ///< Innermost first.
    std::vector<Value> values{};
  };

  AddressStacks(const OpenRequest& request, Kind kind)
      : kind_(kind), symbols_(request.symbols), limits_(request.limits), names_(request), map_(request) {}

  void add(Stack stack);
  void add_mapping(std::string_view line, bool may_be_cut, std::uint64_t place, Batch& out);
  /// Names the addresses, and adds a sample for each stack.
  void finish(Time period, Batch& out);

 private:
  const std::vector<FrameId>& frames_at(std::uint64_t address, bool is_return);
  [[nodiscard]] bool is_in_jemalloc(std::uint64_t address) const;
  bool is_allocator(FrameId frame);

  Kind kind_;
  Symbols& symbols_;
  Limits limits_;
  HeldBytes held_{limits_};
  AddressFrames names_;
  MemoryMap map_;
  std::vector<Stack> stacks_;
  std::map<std::pair<std::uint64_t, bool>, std::vector<FrameId>> frames_;
  std::map<FrameId, bool> allocators_;
  std::uint64_t highest_address_ = 0;
  std::uint64_t end_of_map_ = 0;
};

}  // namespace stackpipe::memory
