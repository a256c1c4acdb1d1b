#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "readers/shared/byte_cursor.hpp"

namespace stackpipe::perf_data {

// The numbers are those of the kernel's perf_event.h and of perf's file format. They are repeated here, as a
// recording may come from a later kernel than this machine's headers.

enum class RecordType : std::uint32_t {
  mmap = 1,
  lost = 2,
  comm = 3,
  exit = 4,
  throttle = 5,
  fork = 7,
  sample = 9,
  mmap2 = 10,
  lost_samples = 13,
  context_switch = 14,
  context_switch_cpu_wide = 15,
  namespaces = 16,
  kernel_symbol = 17,
  deferred_callchain = 22,
  // The following types are written by perf itself, and have no times.
  header_attr = 64,
  header_event_type = 65,
  tracing_data = 66,
  header_build_id = 67,
  finished_round = 68,
  id_index = 69,
  auxtrace_info = 70,
  auxtrace = 71,
  event_update = 78,
  header_feature = 80,
  compressed = 81,
  compressed2 = 83,
  // The following types are simpleperf's.
  simpleperf_kallsyms = 32769,
  simpleperf_piece = 32772,
  simpleperf_end_of_pieces = 32773,
  simpleperf_event_ids = 32774,
  simpleperf_last = 32800,
};

/// The bits of `Attributes::sample_type`.
enum SampleField : std::uint64_t {
  ip_field = 1 << 0,
  tid_field = 1 << 1,
  time_field = 1 << 2,
  addr_field = 1 << 3,
  read_field = 1 << 4,
  callchain_field = 1 << 5,
  id_field = 1 << 6,
  cpu_field = 1 << 7,
  period_field = 1 << 8,
  stream_id_field = 1 << 9,
  raw_field = 1 << 10,
  branch_stack_field = 1 << 11,
  user_registers_field = 1 << 12,
  user_stack_field = 1 << 13,
  identifier_field = 1 << 16,
};

/// The bits of `Attributes::flags`.
enum AttributeFlag : std::uint64_t {
  excludes_user = 1 << 4,
  excludes_kernel = 1 << 5,
  excludes_hypervisor = 1 << 6,
  uses_frequency = 1 << 10,
  has_sample_id_all = 1 << 18,
  excludes_host = 1 << 19,
  excludes_guest = 1 << 20,
  excludes_kernel_chain = 1 << 21,
  excludes_user_chain = 1 << 22,
  uses_clock_id = 1 << 25,
  records_switches = 1 << 26,
};

enum class CpuMode : std::uint8_t { unknown, kernel, user, hypervisor, guest_kernel, guest_user };

/// The start of the kernel's `perf_event_attr`. Older kernels write fewer of its fields.
struct Attributes {
  std::uint32_t type;
  std::uint32_t size;
  std::uint64_t config;
  std::uint64_t period_or_frequency;
  std::uint64_t sample_type;
  std::uint64_t read_format;
  std::uint64_t flags;
  std::uint64_t wakeup_and_breakpoint_type;
  std::uint64_t config1;
  std::uint64_t config2;
  std::uint64_t branch_sample_type;
  std::uint64_t user_registers;
  std::uint64_t stack_dump_size_and_clock;
  std::uint64_t interrupt_registers;
  std::uint32_t aux_watermark;
  std::uint16_t max_stack;

  [[nodiscard]] bool has(SampleField field) const { return (sample_type & field) != 0; }
  [[nodiscard]] bool has(AttributeFlag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool is_software(std::uint64_t event) const { return type == 1 && config == event; }
  [[nodiscard]] bool is_tracepoint() const { return type == 2; }
  [[nodiscard]] bool is_dummy() const { return is_software(9); }
  [[nodiscard]] bool is_clock() const { return is_software(0) || is_software(1); }
};

struct RawRecord {
  RecordType type{};
  std::uint16_t misc = 0;
  std::string_view body;
  std::uint64_t offset = 0;             ///< The offset in the file. A compressed record has its container's.
  std::shared_ptr<const void> storage;  ///< Keeps `body` alive.

  [[nodiscard]] CpuMode cpu_mode() const { return static_cast<CpuMode>(misc & 7); }
  [[nodiscard]] bool has_misc_bit(unsigned bit) const { return (misc >> bit & 1) != 0; }
  [[nodiscard]] bool is_from_kernel() const { return type < RecordType::header_attr; }
  [[nodiscard]] ByteCursor fields() const { return {body, "a record", offset}; }
};

}  // namespace stackpipe::perf_data
