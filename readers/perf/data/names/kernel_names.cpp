#include "readers/perf/data/names/kernel_names.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::perf_data {
namespace {

/// perf gives the kernel's mapping the range between two of its symbols, and that range differs between
/// nearly all builds.
bool has_range_of(const Kallsyms& kallsyms, const Module& kernel) {
  const std::uint64_t end = kernel.symbol_address + kernel.size;
  return kallsyms.address_of(kernel.symbol) == kernel.symbol_address &&
         (kallsyms.address_of("_etext") == end || kallsyms.address_of("_edata") == end);
}

}  // namespace

KernelNames::KernelNames(const ModuleFinder& finder, const Module& kernel, Need need, SymbolCache& cache)
    : kallsyms_(std::make_shared<Kallsyms>(finder.recording().header.simpleperf.kallsyms)) {
  const auto read_first = [&](const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      if (is_empty() && finder.search().may_read(path)) kallsyms_ = cache.kallsyms(path);
    }
  };
  if (const Recording& recording = finder.recording(); recording.header.is_folder)
    read_first({std::filesystem::path(recording.path).replace_filename("kcore_dir/kallsyms")});
  read_first(finder.search().in_folders("/proc/kallsyms"));
  if (is_empty() && need == Need::kernel) {
    read_first(finder.search().in_caches(kernel.build_id, "kallsyms"));
    is_from_cache_ = !is_empty();
  }
  if (is_empty()) read_running_kernel(finder, kernel, cache);
  const std::optional<std::uint64_t> reference = kallsyms_->address_of(kernel.symbol);
  if (reference && kernel.symbol_address != 0) shift_ = *reference - kernel.symbol_address;
}

void KernelNames::read_running_kernel(const ModuleFinder& finder, const Module& kernel, SymbolCache& cache) {
  const bool is_same = finder.is_of_this_kernel(kernel.build_id);
  if (is_same || (kernel.build_id.empty() && finder.host() == Binary::Host::unknown))
    kallsyms_ = cache.kallsyms("/proc/kallsyms");
  if (!is_same && !has_range_of(*kallsyms_, kernel)) {
    kallsyms_ = std::make_shared<Kallsyms>("");
    const std::string& release = finder.recording().header.kernel_release;
    advice_ = fmt::format(
        "the recording is of another kernel{}{}{}{}; give its vmlinux, or a copy of its /proc/kallsyms, with "
        "--symbol-path",
        release.empty() ? "" : ", ", printable(release), kernel.build_id.empty() ? "" : ", build ",
        kernel.build_id);
    return;
  }
  if (is_empty()) advice_ = "/proc/kallsyms shows no addresses; run as root, or see kernel.kptr_restrict";
  // Each line has a module's name, size, users, their names, state and address.
  const std::string modules = read_if_present("/proc/modules");
  for (std::string_view rest = modules; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const std::string name(take_word(line));
    line.remove_prefix(std::min(line.size(), line.find(" 0x")));
    std::string_view address = take_word(line);
    consume_prefix(address, "0x");
    if (const auto start = parse_integer<std::uint64_t>(address, 16))
      loaded_modules_[name] = {*start,
                               build_id_in_notes("/sys/module/" + name + "/notes/.note.gnu.build-id")};
  }
}

std::string_view KernelNames::name_at(const Site& site) const {
  const std::string_view name = name_at(site.mapping, site.code_address());
  // No call is in the padding before a function, so an interrupt came at its first instruction.
  return name.starts_with("__pfx_") ? name_at(site.mapping, site.address) : name;
}

std::string_view KernelNames::name_at(const Mapping& mapping, std::uint64_t address) const {
  const Module& module = *mapping.module;
  if (module.kind == Module::Kind::kernel) return kallsyms_->name_at(address + shift_, "");
  const std::string name = kernel_module_name(module.file);
  const auto loaded = loaded_modules_.find(name);
  if (loaded == loaded_modules_.end()) return shift_ == 0 ? kallsyms_->name_at(address, name) : "";
  if (!module.build_id.empty() && module.build_id != loaded->second.build_id) return {};
  // A module is put somewhere else each time that it is loaded.
  return kallsyms_->name_at(address - mapping.start + loaded->second.start, name);
}

}  // namespace stackpipe::perf_data
