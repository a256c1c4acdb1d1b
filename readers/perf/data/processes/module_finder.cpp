#include "readers/perf/data/processes/module_finder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/utsname.h>

namespace stackpipe::perf_data {
namespace {

/// The kernel maps the same image into all of its 64-bit processes, and so into this one.
std::unique_ptr<ElfFile> own_vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number.
  const auto* const header = reinterpret_cast<const ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return nullptr;
  return ElfFile::from_bytes({reinterpret_cast<const char*>(header),
                              header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize});
}

std::set<std::string> paths_with_several_inodes(const Recording& recording) {
  std::map<std::string, Inode, std::less<>> inodes;
  std::set<std::string> paths;
  const auto scan = [&](RecordStream stream) {
    for (RawRecord record; stream.next(record);) {
      if (record.type != RecordType::mmap2) continue;
      const MapRecord map(record);
      if (map.inode.number == 0 || !map.is_executable) continue;
      auto& [path, known] = *inodes.try_emplace(std::string(map.path), map.inode).first;
      // perf knows no generation for the mappings that were there before it started.
      if (known.generation == 0) known.generation = map.inode.generation;
      if (known.number != map.inode.number || (map.inode.generation != 0 && known != map.inode))
        paths.insert(path);
    }
  };
  try {
    scan({recording.file, recording.header.data_start, recording.header.data_end});
    for (const File& part : recording.parts) scan({part, 0, part.size().value_or(0)});
  } catch (const CorruptInput&) {
    // The same damage is met again, and reported, when the samples are read.
  }
  return paths;
}

}  // namespace

std::string build_id_in_notes(const std::string& path) {
  const std::string notes = read_if_present(path);
  const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
  for (ByteCursor in(notes, "", 0); in.rest().size() >= sizeof(Elf32_Nhdr);) {
    const auto note = in.read<Elf32_Nhdr>();
    if (padded(note.n_namesz) + padded(note.n_descsz) > in.rest().size()) break;
    const std::string_view owner = in.padded_text(padded(note.n_namesz));
    const std::string_view content = in.take(padded(note.n_descsz));
    if (owner == "GNU" && note.n_type == NT_GNU_BUILD_ID) return build_id_text(content);
  }
  return {};
}

ModuleFinder::ModuleFinder(const FileSearch& search, const Recording& recording)
    : search_(search), recording_(recording) {
  utsname here{};
  uname(&here);
  const FileHeader& header = recording.header;
  is_of_this_release_ = header.kernel_release == here.release;
  if (!header.host_name.empty())
    host_ = header.host_name == here.nodename ? Binary::Host::this_one : Binary::Host::other;
}

bool ModuleFinder::is_of_this_kernel(const std::string& build_id) const {
  const std::string running = build_id.empty() ? "" : build_id_in_notes("/sys/kernel/notes");
  return running.empty() ? host_ == Binary::Host::this_one && is_of_this_release_ : running == build_id;
}

std::string ModuleFinder::path_in_process(std::int32_t pid, std::string_view path) const {
  const std::string process = fmt::format("/proc/{}", pid);
  const bool may_look = pid > 0 && host_ != Binary::Host::other && search_.may_read(process);
  return may_look ? fmt::format("{}/root{}", process, path) : "";
}

bool ModuleFinder::has_several_files_at(const std::string& path) const {
  std::call_once(scan_flag_, [&] { shared_paths_ = paths_with_several_inodes(recording_); });
  return shared_paths_.contains(path);
}

bool ModuleFinder::was_replaced_while_recording(const Binary& binary) const {
  struct statx recording {};
  struct statx file {};
  if (host_ != Binary::Host::this_one || !search_.may_read(binary.path) ||
      ::statx(recording_.file.descriptor(), "", AT_EMPTY_PATH, STATX_BTIME | STATX_MTIME, &recording) != 0 ||
      (recording.stx_mask & STATX_BTIME) == 0 ||
      ::statx(AT_FDCWD, binary.path.c_str(), 0, STATX_CTIME, &file) != 0)
    return false;
  const auto moment = [](const statx_timestamp& time) { return std::pair(time.tv_sec, time.tv_nsec); };
  return moment(recording.stx_btime) < moment(file.stx_ctime) &&
         moment(file.stx_ctime) < moment(recording.stx_mtime);
}

Binary ModuleFinder::binary_of(const Module& module) const {
  Binary binary{.path = module.kind == Module::Kind::kernel_module ? module.file : module.path,
                .build_id = module.build_id,
                .inode = module.inode,
                .host = host_,
                .recorded_at = recording_.written_at};
  if (module.kind == Module::Kind::kernel) {
    const std::string& release = recording_.header.kernel_release;
    binary.path = "/usr/lib/debug/lib/modules/" + release + "/vmlinux";
    binary.other_paths = {"/usr/lib/debug/boot/vmlinux-" + release, "/boot/vmlinux-" + release};
  }
  if (module.kind != Module::Kind::file) return binary;
  const auto is_the_file = [&](const std::string& path) {
    return search_.may_read(path) && doubt_about(binary, path).empty();
  };
  // With an inode, the build id is that of whatever file had the path when the recording ended.
  const bool has_inode = module.inode.number != 0;
  if (has_inode && is_the_file(binary.path)) {
    binary.build_id.clear();
    return binary;
  }
  if (std::string path = path_in_process(module.first_pid, module.path); !path.empty())
    binary.other_paths.push_back(std::move(path));
  binary.shares_path = has_inode && has_several_files_at(module.path);
  if (binary.shares_path || (has_inode && was_replaced_while_recording(binary))) binary.build_id.clear();
  return binary;
}

ModuleFiles ModuleFinder::find(const Module& module) const {
  ModuleFiles files = search_.find(binary_of(module));
  std::unique_ptr<ElfFile> own = module.kind == Module::Kind::vdso && !files.program ? own_vdso() : nullptr;
  if (own && (module.build_id.empty() ? is_of_this_kernel(recording_.header.kernel_build_id)
                                      : own->build_id() == module.build_id))
    files.program = std::move(own);
  return files;
}

}  // namespace stackpipe::perf_data
