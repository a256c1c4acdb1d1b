#include "readers/builtin.hpp"
#include "readers/memory/memory.hpp"

void stackpipe::add_memory_readers(Registry& registry) {
  registry.add(memory::counters);
  registry.add(memory::heaptrack_reader());
  registry.add(memory::massif_reader());
  registry.add(memory::dhat_reader());
  registry.add(memory::jemalloc_reader());
  registry.add(memory::gperftools_reader());
}
