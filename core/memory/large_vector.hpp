#pragma once

#include <cstddef>
#include <vector>

namespace stackpipe {

void* allocate_table(std::size_t bytes);
void free_table(void* table, std::size_t bytes) noexcept;

/// An allocator for randomly accessed tables of many megabytes. They get huge pages where the system has
/// them, which saves most of their page faults and address translations.
template <typename Item>
struct TableAllocator {
  using value_type = Item;

  TableAllocator() = default;
  template <typename Other>
  TableAllocator(const TableAllocator<Other>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): an item may well be a pointer.
  Item* allocate(std::size_t count) { return static_cast<Item*>(allocate_table(count * sizeof(Item))); }
  void deallocate(Item* table, std::size_t count) noexcept { free_table(table, count * sizeof(Item)); }
  // NOLINTEND(bugprone-sizeof-expression)
  friend bool operator==(const TableAllocator&, const TableAllocator&) = default;
};

template <typename Item>
using LargeVector = std::vector<Item, TableAllocator<Item>>;

}  // namespace stackpipe
