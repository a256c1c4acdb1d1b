#include "readers/perf/data/file/sample_fields.hpp"

#include <fmt/core.h>

#include <bit>

namespace stackpipe::perf_data {
namespace {

std::size_t count_fields(const Attributes& attributes, std::uint64_t fields) {
  return static_cast<std::size_t>(std::popcount(attributes.sample_type & fields));
}

/// perf makes sure that the id is at the same place in all events' records.
std::size_t event_of(const RawRecord& record, const FileHeader& header) {
  const Attributes& first = header.events[0].attributes;
  if (header.events.size() == 1 || !(first.has(identifier_field) || first.has(id_field))) return 0;
  ByteCursor in = record.fields();
  const bool is_fixed = first.has(identifier_field);
  if (record.type == RecordType::sample) {
    in.take(is_fixed ? 0 : 8 * count_fields(first, ip_field | tid_field | time_field | addr_field));
  } else {
    in.take(record.body.size() - 8 - (is_fixed ? 0 : 8 * count_fields(first, stream_id_field | cpu_field)));
  }
  const std::uint64_t id = in.u64();
  const auto found = header.events_by_id.find(id);
  if (found != header.events_by_id.end()) return found->second;
  // The records that perf makes up for what was there before it started have no id.
  if (id != 0 && record.type == RecordType::sample)
    in.fail(fmt::format("is of an event with the id {}, which the header does not describe", id));
  return 0;
}

void read_thread_and_time(ByteCursor& in, const Attributes& attributes, Origin& origin) {
  if (attributes.has(tid_field)) {
    origin.pid = in.read<std::int32_t>();
    origin.tid = in.read<std::int32_t>();
  }
  if (attributes.has(time_field)) origin.time = in.u64();
}

void read_cpu(ByteCursor& in, const Attributes& attributes, Origin& origin) {
  in.take(8 * count_fields(attributes, id_field | stream_id_field));
  if (!attributes.has(cpu_field)) return;
  origin.cpu = in.u32();
  in.u32();
}

/// Leaves `in` at the period.
Origin read_sample_start(ByteCursor& in, const RawRecord& record, const FileHeader& header,
                         std::optional<std::uint64_t>& ip) {
  Origin origin{.event = event_of(record, header)};
  const Attributes& attributes = header.events[origin.event].attributes;
  if (attributes.has(identifier_field)) in.u64();
  ip = attributes.has(ip_field) ? std::optional(in.u64()) : std::nullopt;
  read_thread_and_time(in, attributes, origin);
  if (attributes.has(addr_field)) in.u64();
  read_cpu(in, attributes, origin);
  return origin;
}

/// The period of samples that state none. With a frequency, it is known only for a clock event.
std::uint64_t usual_period(const Attributes& attributes) {
  if (!attributes.has(uses_frequency)) return attributes.period_or_frequency;
  return attributes.is_clock() ? billion / std::max<std::uint64_t>(1, attributes.period_or_frequency) : 1;
}

void read_counts(ByteCursor& in, std::uint64_t format, SampleFields& sample) {
  constexpr std::uint64_t times = 1 | 2;
  constexpr std::uint64_t ids = 4;
  constexpr std::uint64_t group = 8;
  constexpr std::uint64_t losses = 16;
  const auto skip_times = [&] { in.take(8 * static_cast<std::size_t>(std::popcount(format & times))); };
  const bool is_group = (format & group) != 0;
  const std::uint64_t count = is_group ? in.u64() : 1;
  if (is_group) skip_times();
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t total = in.u64();
    if (!is_group) skip_times();
    if ((format & ids) != 0) sample.counts.push_back({in.u64(), total});
    if ((format & losses) != 0) in.u64();
  }
}

void skip_branches(ByteCursor& in, std::uint64_t type) {
  constexpr std::uint64_t hardware_index = 1 << 17;
  constexpr std::uint64_t counters = 1 << 19;
  const std::uint64_t count = in.u64();
  if ((type & hardware_index) != 0) in.u64();
  in.take_array(count, (type & counters) != 0 ? 32 : 24);
}

void read_user_state(ByteCursor& in, const Attributes& attributes, SampleFields& sample) {
  if (attributes.has(user_registers_field)) {
    // A kernel thread has no user registers.
    const std::uint64_t abi = in.u64();
    const std::string_view registers =
        in.take_array(abi == 0 ? 0 : std::popcount(attributes.user_registers), 8);
    sample.is_32_bit = abi == 1 && attributes.has(user_stack_field);
    if (abi == 2) sample.user_registers = registers;
    // Later kernels may add vector registers here, in a layout that is not known yet.
    if (abi > 2) in.fail("has registers in a form that is not known; try via: perf");
  }
  const std::string_view dump = attributes.has(user_stack_field) ? in.take(in.u64()) : "";
  if (dump.empty()) return;
  const std::uint64_t used = in.u64();
  if (used > dump.size()) in.fail("uses more of its stack dump than there is");
  sample.user_stack = dump.substr(0, used);
  sample.is_user_stack_cut = used == dump.size();
}

/// From perf 6.16, the true fields of an off-CPU sample are in its raw data.
void read_off_cpu_sample(ByteCursor in, SampleFields& sample) {
  sample.origin.pid = in.read<std::int32_t>();
  sample.origin.tid = in.read<std::int32_t>();
  sample.period = in.u64();
  sample.callchain = in.take_array(in.u64(), 8);
}

}  // namespace

Origin origin_of(const RawRecord& record, const FileHeader& header) {
  ByteCursor in = record.fields();
  if (std::optional<std::uint64_t> ip; record.type == RecordType::sample)
    return read_sample_start(in, record, header, ip);
  if (!record.is_from_kernel() || !header.events[0].attributes.has(has_sample_id_all)) return {};
  Origin origin{.event = event_of(record, header)};
  const Attributes& attributes = header.events[origin.event].attributes;
  in.take(record.body.size() - 8 * count_fields(attributes, tid_field | time_field | id_field |
                                                                stream_id_field | cpu_field |
                                                                identifier_field));
  read_thread_and_time(in, attributes, origin);
  read_cpu(in, attributes, origin);
  return origin;
}

void read_sample(const RawRecord& record, const FileHeader& header, SampleFields& sample) {
  ByteCursor in = record.fields();
  sample = {};
  sample.origin = read_sample_start(in, record, header, sample.ip);
  const Event& event = header.events[sample.origin.event];
  const Attributes& attributes = event.attributes;
  sample.period = attributes.has(period_field) ? in.u64() : usual_period(attributes);
  if (attributes.has(read_field)) read_counts(in, attributes.read_format, sample);
  if (attributes.has(callchain_field)) sample.callchain = in.take_array(in.u64(), 8);
  if (attributes.has(raw_field)) {
    const std::string_view raw = in.take(in.u32());
    if (is_off_cpu_total(event)) read_off_cpu_sample({raw, "an off-CPU sample", record.offset}, sample);
  }
  if (attributes.has(branch_stack_field)) skip_branches(in, attributes.branch_sample_type);
  // No later field is used.
  if (attributes.has(user_stack_field) || event.has_link_register) read_user_state(in, attributes, sample);
}

}  // namespace stackpipe::perf_data
