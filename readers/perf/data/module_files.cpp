#include "readers/perf/data/module_files.hpp"

#include <link.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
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

/// A file system gives a new file the number of a deleted one, but with another generation.
bool is_other_inode(const File& file, const Inode& recorded) {
  struct stat status {};
  if (recorded.number == 0 || ::fstat(file.descriptor(), &status) != 0) return false;
  long generation = 0;
  const bool has_generation =
      recorded.generation != 0 && ::ioctl(file.descriptor(), FS_IOC_GETVERSION, &generation) == 0;
  return status.st_ino != recorded.number ||
         (has_generation &&
          static_cast<std::uint32_t>(generation) != static_cast<std::uint32_t>(recorded.generation));
}

std::string running_kernel_build_id() {
  const std::string notes = read_if_present("/sys/kernel/notes");
  const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
  for (ByteCursor in(notes, "/sys/kernel/notes", 0); in.rest().size() >= sizeof(Elf32_Nhdr);) {
    const auto note = in.read<Elf32_Nhdr>();
    if (padded(note.n_namesz) + padded(note.n_descsz) > in.rest().size()) break;
    const std::string_view owner = in.padded_text(padded(note.n_namesz));
    const std::string_view content = in.take(padded(note.n_descsz));
    if (owner == "GNU" && note.n_type == NT_GNU_BUILD_ID) return build_id_text(content);
  }
  return {};
}

}  // namespace

std::string read_if_present(const std::string& path) {
  std::optional<File> file = open_regular_file(path);
  std::string text;
  std::string block(1 << 16, '\0');
  while (const std::size_t size = file ? file->read(block.data(), block.size()) : 0)
    text.append(block, 0, size);
  return text;
}

ModuleFinder::ModuleFinder(FileSearch search, const FileHeader& header, std::int64_t recorded_at)
    : search_(std::move(search)), header_(header), recorded_at_(recorded_at) {
  utsname here{};
  uname(&here);
  is_of_other_host_ = !header.host_name.empty() && header.host_name != here.nodename;
  is_of_other_release_ = !header.kernel_release.empty() && header.kernel_release != here.release;
}

bool ModuleFinder::may_be_of_this_kernel(const std::string& build_id) const {
  const std::string running = build_id.empty() ? "" : running_kernel_build_id();
  return running.empty() ? !is_of_other_release_ : running == build_id;
}

ModuleFiles ModuleFinder::find(const Module& module) const {
  // Without a build id, a file on symbol_path may only have the same name, so the very file that ran comes
  // first.
  if (module.kind == Module::Kind::file && module.inode.number != 0 && doubt_about_path(module).empty()) {
    if (ModuleFiles files = search_.find_among({module.path}, ""); files.is_found()) return files;
  }
  if (module.kind == Module::Kind::file) return search_.find(module.path, module.build_id);
  if (module.kind == Module::Kind::kernel_module) return search_.find(module.file, module.build_id);
  if (module.kind == Module::Kind::kernel) {
    std::vector<std::string> candidates = search_.in_folders("/vmlinux");
    const std::string& release = header_.kernel_release;
    for (const std::string& path : {"/usr/lib/debug/boot/vmlinux-" + release, "/boot/vmlinux-" + release,
                                    "/usr/lib/debug/lib/modules/" + release + "/vmlinux"}) {
      for (const std::string& copy : search_.in_folders(path)) candidates.push_back(copy);
      candidates.push_back(path);
    }
    return search_.find_among(std::move(candidates), module.build_id);
  }
  if (module.kind != Module::Kind::vdso) return {};
  ModuleFiles files = search_.find_among(search_.in_caches(module.build_id, "vdso"), module.build_id);
  std::unique_ptr<ElfFile> own = files.program ? nullptr : own_vdso();
  if (own && (module.build_id.empty() ? may_be_of_this_kernel(header_.kernel_build_id)
                                      : own->build_id() == module.build_id))
    files.program = std::move(own);
  return files;
}

std::string_view ModuleFinder::doubt_about(const Module& module, const ModuleFiles& files) const {
  // A file on symbol_path has the user's word.
  if (!module.build_id.empty() || !files.program || files.program->path() != module.path) return {};
  return doubt_about_path(module);
}

std::string_view ModuleFinder::doubt_about_path(const Module& module) const {
  if (is_of_other_host_) return "the recording is of another machine";
  const std::optional<File> file =
      search_.may_read(module.path) ? open_regular_file(module.path) : std::nullopt;
  if (file && file->status().modified_at > recorded_at_) return "the file is newer than the recording";
  return file && is_other_inode(*file, module.inode) ? "the file has been replaced" : "";
}

}  // namespace stackpipe::perf_data
