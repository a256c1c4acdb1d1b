#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>

#include "readers/perf/data/file/format.hpp"
#include "readers/perf/data/file/header.hpp"
#include "symbolizer/unwind/machine_state.hpp"

namespace stackpipe::perf_data {

/// The thread, event and time of a record. Most kinds of record have these at their end.
struct Origin {
  std::size_t event = 0;
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::uint64_t time = 0;
  std::optional<std::uint32_t> cpu;
};

/// The fields of a sample that a profile uses. The views are into its record.
struct SampleFields {
  Origin origin;
  std::optional<std::uint64_t> ip;
  std::uint64_t period = 0;
  std::optional<std::string_view> callchain;  ///< Addresses and marks of context, innermost first.
  std::string_view user_registers;            ///< Empty unless the process is a 64-bit one.
  bool is_32_bit = false;
  std::string_view user_stack;
  bool is_user_stack_cut = false;

  /// With leader sampling, the running total of each counter in the group.
  struct Count {
    std::uint64_t id;
    std::uint64_t total;
  };
  boost::container::small_vector<Count, 8> counts;
};

/// A record of an event that the header does not describe is a CorruptInput.
Origin origin_of(const RawRecord& record, const FileHeader& header);

void read_sample(const RawRecord& record, const FileHeader& header, SampleFields& sample);

/// The pseudo-event of `perf record --off-cpu`.
inline bool is_off_cpu_total(const Event& event) { return event.name.starts_with("offcpu-time"); }

/// Infers the processor from the recorded registers, as a killed recording does not name it. Returns null for
/// a processor whose stacks cannot be unwound.
const Architecture* architecture_of(const Attributes& attributes);

/// `registers` has a value for each bit of the event's `user_registers`.
MachineState machine_state(const Attributes& attributes, const Architecture& architecture,
                           std::string_view registers, std::string_view stack);

/// Whether samples have AArch64's link register without a stack dump, as `perf record -g` asks for there.
/// `processor` is empty if the recording does not name it.
bool records_link_register(const Attributes& attributes, std::string_view processor);
std::uint64_t link_register_of(const Attributes& attributes, std::string_view registers);

}  // namespace stackpipe::perf_data
