#pragma once

#include <boost/icl/interval_map.hpp>
#include <deque>
#include <unordered_map>

#include "readers/perf/data/processes/jitdump.hpp"
#include "readers/perf/data/processes/module_finder.hpp"
#include "readers/perf/data/processes/modules.hpp"

namespace stackpipe::perf_data {

/// The mappings of a process or of the kernel.
struct AddressSpace {
  using Range = boost::icl::right_open_interval<std::uint64_t>;
  using Mappings = boost::icl::interval_map<std::uint64_t, Mapping, boost::icl::partial_enricher, std::less,
                                            boost::icl::inplace_plus, boost::icl::inter_section, Range>;

  Mappings mappings{};
  Mappings generated{};       ///< Functions from a jitdump. They outlast changes of the memory's protection.
  std::uint64_t version = 0;  ///< Unique to each state of each space, so that lookups can be cached.
  std::shared_ptr<const AddressSpace>
      older{};  ///< The mappings that these cover, which other processes may share.

  /// Returns null for an address outside all mappings.
  [[nodiscard]] const Mapping* find(std::uint64_t address) const;
};

struct Process {
  /// A child shares its parent's address space until either changes it, as most children soon run another
  /// program.
  std::shared_ptr<AddressSpace> space = std::make_shared<AddressSpace>();
  std::optional<Jitdump> jitdump{};
  std::string jitdump_path{};
  bool is_in_pid_namespace = false;
};

struct Thread {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::optional<std::string> name{};
  std::shared_ptr<Process> process{};
  bool has_exited = false;
  std::vector<std::optional<ThreadId>> ids{};  ///< The thread's id in each source, under its present name.
};

/// Follows threads and their mappings through a recording, whose records must come in time order.
class Processes {
 public:
  Processes(const FileHeader& header, const ModuleFinder& finder, const Limits& limits);

  /// Takes records of any type, and ignores those that say nothing of threads and mappings.
  void take(const RawRecord& record);

  /// The reference lasts until the next record is taken.
  Thread& thread(std::int32_t pid, std::int32_t tid);

  /// The thread's mappings, with the code that had been compiled by `time`.
  const AddressSpace& space_at(Thread& thread, std::uint64_t time);
  [[nodiscard]] const AddressSpace& kernel() const { return kernel_; }

  /// The mapping to use for a kernel address that is in no mapping, such as one in code that ran at boot.
  [[nodiscard]] const Mapping* kernel_image() const { return kernel_image_ ? &*kernel_image_ : nullptr; }

 private:
  void take_mapping(const RawRecord& record);
  void take_name(const RawRecord& record);
  void take_fork(const RawRecord& record);
  void take_exit(const RawRecord& record);
  void take_kernel_symbol(const RawRecord& record);
  void take_namespaces(const RawRecord& record);
  void open_jitdump(Process& process, const MapRecord& map);
  void add_saved_perf_map(Process& process, std::int32_t pid);
  void add_generated(Process& process, std::uint64_t start, std::uint64_t size, Module function);
  AddressSpace& to_change(Process& process);

  const ModuleFinder& finder_;
  Limit limit_;
  bool has_clock_times_;
  bool has_stack_dumps_;
  Modules modules_;
  std::unordered_map<std::int32_t, Thread> threads_;
  std::deque<std::int32_t> exited_;
  AddressSpace kernel_;
  std::optional<Mapping> kernel_image_;
  std::uint64_t versions_ = 0;
};

}  // namespace stackpipe::perf_data
