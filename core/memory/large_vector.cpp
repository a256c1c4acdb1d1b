#include "core/memory/large_vector.hpp"

#include <sys/mman.h>

#include <memory>
#include <new>

namespace stackpipe {
namespace {

constexpr std::size_t huge_page = 2 << 20;

/// Tables smaller than this do better without huge pages.
constexpr std::size_t least_large = huge_page / 2;

std::size_t in_huge_pages(std::size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }

}  // namespace

void* allocate_table(std::size_t bytes) {
  if (bytes < least_large) return ::operator new(bytes);
  const std::size_t size = in_huge_pages(bytes);
  std::size_t room = size + huge_page;
  void* const mapped = ::mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  void* table = mapped;
  std::align(huge_page, size, table, room);
  if (table != mapped) ::munmap(mapped, size + huge_page - room);
  ::munmap(static_cast<char*>(table) + size, room - size);
  ::madvise(table, size, MADV_HUGEPAGE);
  return table;
}

void free_table(void* table, std::size_t bytes) noexcept {
  if (bytes < least_large) {
    ::operator delete(table);
  } else {
    ::munmap(table, in_huge_pages(bytes));
  }
}

}  // namespace stackpipe
