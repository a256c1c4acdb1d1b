#include <fmt/core.h>

#include <array>

#include "readers/perf/data/file/header.hpp"

namespace stackpipe::perf_data {
namespace {

constexpr std::array hardware_events{
    "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
    "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"};
constexpr std::array software_events{"cpu-clock",        "task-clock",   "page-faults",  "context-switches",
                                     "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
                                     "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
constexpr std::array caches{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
constexpr std::array cache_accesses{"loads", "stores", "prefetches"};
constexpr std::array cache_misses{"load-misses", "store-misses", "prefetch-misses"};

std::string base_name_for(const Attributes& attributes) {
  const std::uint64_t config = attributes.config;
  // On a hybrid processor, the upper 32 bits name the kind of core.
  const auto generic = static_cast<std::uint32_t>(config);
  if (attributes.type == 0 && generic < hardware_events.size()) return hardware_events[generic];
  if (attributes.type == 1 && config < software_events.size()) return software_events[config];
  if (attributes.is_tracepoint()) return fmt::format("tracepoint-{}", config);
  const std::uint32_t cache = generic & 0xFF;
  const std::uint32_t operation = generic >> 8 & 0xFF;
  if (attributes.type == 3 && cache < caches.size() && operation < cache_accesses.size())
    return fmt::format("{}-{}", caches[cache],
                       (generic >> 16 != 0 ? cache_misses : cache_accesses)[operation]);
  return attributes.type == 4 ? fmt::format("r{:x}", config)
                              : fmt::format("type-{}-config-{:#x}", attributes.type, config);
}

}  // namespace

std::string event_name_for(const Attributes& attributes) {
  std::string modifiers;
  if (attributes.has(excludes_kernel) || attributes.has(excludes_user) ||
      attributes.has(excludes_hypervisor)) {
    if (!attributes.has(excludes_kernel)) modifiers += 'k';
    if (!attributes.has(excludes_user)) modifiers += 'u';
    if (!attributes.has(excludes_hypervisor)) modifiers += 'h';
  }
  modifiers.append(attributes.flags >> 15 & 3, 'p');
  // perf excludes guests by default when an event has other modifiers.
  if (attributes.has(excludes_host) || attributes.has(excludes_guest) == modifiers.empty()) {
    if (!attributes.has(excludes_host)) modifiers += 'H';
    if (!attributes.has(excludes_guest)) modifiers += 'G';
  }
  const std::string name = base_name_for(attributes);
  return modifiers.empty() || attributes.is_tracepoint() ? name : name + ':' + modifiers;
}

}  // namespace stackpipe::perf_data
