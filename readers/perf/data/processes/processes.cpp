#include "readers/perf/data/processes/processes.hpp"

#include <array>

#include "core/text/strings.hpp"

namespace stackpipe::perf_data {

namespace {

/// A new mapping covers the parts of older ones that it overlaps.
void cover(AddressSpace::Mappings& mappings, const Mapping& mapping) {
  if (mapping.start < mapping.end) mappings.set({AddressSpace::Range(mapping.start, mapping.end), mapping});
}

const Mapping* mapping_at(const AddressSpace* space, AddressSpace::Mappings AddressSpace::*kind,
                          std::uint64_t address) {
  // No range holds the last address, and ICL would overflow on it.
  for (; space != nullptr && address != UINT64_MAX; space = space->older.get()) {
    if (const auto found = (space->*kind).find(address); found != (space->*kind).end()) return &found->second;
  }
  return nullptr;
}

}  // namespace

const Mapping* AddressSpace::find(std::uint64_t address) const {
  const Mapping* const mapping = mapping_at(this, &AddressSpace::mappings, address);
  // V8 lists its built-in functions too, which keep the names that their file gives them.
  const bool is_in_file = mapping != nullptr && mapping->module->kind == Module::Kind::file &&
                          !mapping->module->path.starts_with("/memfd:");
  const Mapping* const function = is_in_file ? nullptr : mapping_at(this, &AddressSpace::generated, address);
  return function != nullptr ? function : mapping;
}

Processes::Processes(const FileHeader& header, const ModuleFinder& finder, const Limits& limits)
    : finder_(finder),
      limit_(limits.names),
      has_clock_times_(header.events[0].attributes.has(uses_clock_id)),
      has_stack_dumps_(header.has_stack_dumps()),
      modules_(header, limits.names) {
  kernel_.version = ++versions_;
  thread(0, 0).name = "swapper";
}

void Processes::take(const RawRecord& record) {
  if (record.type == RecordType::mmap || record.type == RecordType::mmap2) take_mapping(record);
  if (record.type == RecordType::comm) take_name(record);
  if (record.type == RecordType::fork) take_fork(record);
  if (record.type == RecordType::exit) take_exit(record);
  if (record.type == RecordType::namespaces) take_namespaces(record);
  if (record.type == RecordType::kernel_symbol) take_kernel_symbol(record);
}

Thread& Processes::thread(std::int32_t pid, std::int32_t tid) {
  Thread& found = threads_[tid];
  // A sample from the end of a thread's exit has no pid.
  if (found.process && (found.pid != -1 || pid == -1)) return found;
  limit_.check(threads_.size());
  found.pid = pid;
  found.tid = tid;
  found.ids.clear();
  Thread& leader = pid == -1 ? found : threads_[pid];
  if (!leader.process) {
    leader.process = std::make_shared<Process>();
    to_change(*leader.process);
    if (&leader != &found) leader.pid = leader.tid = pid;
    add_saved_perf_map(*leader.process, pid);
  }
  found.process = leader.process;
  return found;
}

/// simpleperf saves what it needs of a perf map, and records no mapping for that code.
void Processes::add_saved_perf_map(Process& process, std::int32_t pid) {
  const SimpleperfData& saved = finder_.recording().header.simpleperf;
  const std::string path = saved.is_present ? "perf-" + std::to_string(pid) + ".map" : "";
  const EmbeddedFile* const file = saved.file_at(path);
  if (file == nullptr) return;
  for (const EmbeddedFile::Symbol& symbol : file->symbols)
    add_generated(
        process, symbol.start, symbol.size,
        {.kind = Module::Kind::generated, .path = path, .symbol = symbol.name, .code = CodeKind::jit});
}

void Processes::add_generated(Process& process, std::uint64_t start, std::uint64_t size, Module function) {
  cover(to_change(process).generated, {modules_.intern(std::move(function)), start, start + size, 0});
}

AddressSpace& Processes::to_change(Process& process) {
  if (process.space.use_count() > 1) {
    // A few mappings are copied, so that a parent that maps between its forks does not pile up layers.
    constexpr std::size_t most_copied = 64;
    const AddressSpace& shared = *process.space;
    const bool is_small = shared.mappings.iterative_size() + shared.generated.iterative_size() <= most_copied;
    process.space = std::make_shared<AddressSpace>(is_small ? shared : AddressSpace{.older = process.space});
  }
  process.space->version = ++versions_;
  return *process.space;
}

const AddressSpace& Processes::space_at(Thread& thread, std::uint64_t time) {
  Process& process = *thread.process;
  if (!process.jitdump) return *process.space;
  // Without a common clock, an address has the name of the last function that was there.
  if (!has_clock_times_ || !process.jitdump->has_clock_times()) time = UINT64_MAX;
  while (std::optional<Jitdump::Function> function = process.jitdump->next_until(time)) {
    add_generated(process, function->start, function->size,
                  {.kind = Module::Kind::generated,
                   .path = process.jitdump_path,
                   .symbol = std::move(function->name),
                   .code = CodeKind::jit,
                   .size = function->unwind_table.empty() ? 0 : function->size,
                   .unwind_table = std::move(function->unwind_table)});
  }
  return *process.space;
}

void Processes::take_mapping(const RawRecord& record) {
  if (record.cpu_mode() == CpuMode::guest_kernel || record.cpu_mode() == CpuMode::guest_user) return;
  const MapRecord fields(record);
  if (record.cpu_mode() == CpuMode::kernel) {
    const Mapping mapping = modules_.kernel_mapping(fields);
    if (mapping.module->kind == Module::Kind::kernel) kernel_image_ = mapping;
    cover(kernel_.mappings, mapping);
    kernel_.version = ++versions_;
    return;
  }
  Process& process = *thread(fields.pid, fields.pid).process;
  const std::string_view name = base_name(fields.path);
  if (name.starts_with("jit-") && name.ends_with(".dump")) open_jitdump(process, fields);
  const Mapping mapping = modules_.user_mapping(fields, process.is_in_pid_namespace);
  cover(to_change(process).mappings, mapping);
}

/// A compiler maps its dump only so that the recording names the file.
void Processes::open_jitdump(Process& process, const MapRecord& map) {
  if (process.jitdump && process.jitdump_path == map.path) return;
  const FileSearch& search = finder_.search();
  const Binary dump{.path = std::string(map.path), .inode = map.inode, .host = finder_.host()};
  std::vector<std::string> candidates = search.in_folders(dump.path);
  // Each container may have a jit-1.dump of its own.
  for (const std::string& path : {dump.path, finder_.path_in_process(map.pid, map.path)}) {
    if (!path.empty() && search.may_read(path) &&
        (map.inode.number == 0 ? dump.host != Binary::Host::other : doubt_about(dump, path).empty()))
      candidates.push_back(path);
  }
  for (const std::string& candidate : candidates) {
    if (std::optional<File> file = search.may_read(candidate) ? open_regular_file(candidate) : std::nullopt) {
      process.jitdump.emplace(std::move(*file), has_stack_dumps_);
      process.jitdump_path = map.path;
      return;
    }
  }
}

void Processes::take_namespaces(const RawRecord& record) {
  struct Namespace {
    std::uint64_t device, inode;
  };
  constexpr std::size_t place_of_pid_namespace = 3;
  constexpr std::uint64_t inode_of_first_pid_namespace = 0xEFFFFFFC;
  ByteCursor in = record.fields();
  const auto [pid, tid] = in.read<std::array<std::int32_t, 2>>();
  if (in.u64() <= place_of_pid_namespace) return;
  in.take_array(place_of_pid_namespace, sizeof(Namespace));
  const std::uint64_t inode = in.read<Namespace>().inode;
  thread(pid, tid).process->is_in_pid_namespace = inode != 0 && inode != inode_of_first_pid_namespace;
}

/// After an exec the old mappings stay, as the samples inside that call still return to the old program.
void Processes::take_name(const RawRecord& record) {
  ByteCursor in = record.fields();
  const auto pid = in.read<std::int32_t>();
  Thread& named = thread(pid, in.read<std::int32_t>());
  named.name = in.last_text();
  named.ids.clear();
}

void Processes::take_fork(const RawRecord& record) {
  const auto [pid, parent_pid, tid, parent_tid] = record.fields().read<std::array<std::int32_t, 4>>();
  const Thread parent = thread(parent_pid, parent_tid);
  // An earlier thread may have had the id.
  threads_.erase(tid);
  Thread& child = thread(pid, tid);
  child.name = parent.name;
  // perf makes up a fork for each process that ran before it started, and then lists its mappings.
  const bool is_made_up = record.has_misc_bit(13);
  if (pid == parent_pid || pid != tid || is_made_up) return;
  child.process->space = parent.process->space;
  add_saved_perf_map(*child.process, pid);
  child.process->is_in_pid_namespace =
      child.process->is_in_pid_namespace || parent.process->is_in_pid_namespace;
}

void Processes::take_exit(const RawRecord& record) {
  const auto [pid, parent_pid, tid, parent_tid] = record.fields().read<std::array<std::int32_t, 4>>();
  thread(pid, tid).has_exited = true;
  // A thread still runs in the kernel after this record, so it is forgotten only after many others.
  constexpr std::size_t most_kept = 2048;
  exited_.push_back(tid);
  if (exited_.size() <= most_kept) return;
  const auto oldest = threads_.find(exited_.front());
  exited_.pop_front();
  if (oldest == threads_.end() || !oldest->second.has_exited) return;
  // The main thread is kept, as new threads find their process through it.
  if (oldest->second.pid != oldest->first || oldest->second.process.use_count() == 1) threads_.erase(oldest);
}

void Processes::take_kernel_symbol(const RawRecord& record) {
  ByteCursor in = record.fields();
  const std::uint64_t start = in.u64();
  const std::uint64_t end = start + in.u32();
  in.u16();
  const bool is_removed = (in.u16() & 1) != 0;
  if (is_removed) return;
  const std::string name(in.last_text());
  const Module* const module = modules_.intern(
      {.kind = Module::Kind::generated, .path = name, .symbol = name, .code = CodeKind::kernel});
  cover(kernel_.mappings, {module, start, end, 0});
  kernel_.version = ++versions_;
}

}  // namespace stackpipe::perf_data
