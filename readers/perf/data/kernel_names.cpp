#include "readers/perf/data/kernel_names.hpp"

#include <fmt/core.h>

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::perf_data {

KernelNames::KernelNames(const ModuleFinder& finder, const Module& kernel) {
  std::vector<std::string> copies = finder.search().in_folders("/proc/kallsyms");
  for (const std::string& path : finder.search().in_caches(kernel.build_id, "kallsyms"))
    copies.push_back(path);
  for (const std::string& path : copies) {
    if (is_empty() && finder.search().may_read(path)) kallsyms_ = Kallsyms(read_if_present(path));
  }
  // perf's copy is from the first boot of that kernel that it saw, so the modules' places are not known.
  const bool is_copy = !is_empty();
  if (!is_copy) read_running_kernel(finder, kernel);
  const std::optional<std::uint64_t> reference = kallsyms_.address_of(kernel.symbol);
  if (reference && kernel.symbol_address != 0) shift_ = *reference - kernel.symbol_address;
  if (!is_copy && shift_ != 0 && kernel.build_id.empty() && finder.kernel_release().empty())
    doubt_ =
        "the recording is not of this boot, and does not say which kernel ran; put a copy of its "
        "/proc/kallsyms on symbol_path";
}

void KernelNames::read_running_kernel(const ModuleFinder& finder, const Module& kernel) {
  if (!finder.may_be_of_this_kernel(kernel.build_id)) {
    advice_ = fmt::format(
        "the recording is of another kernel{}{}; put its vmlinux, or a copy of its /proc/kallsyms, "
        "on symbol_path",
        finder.kernel_release().empty() ? "" : ", ", printable(finder.kernel_release()));
    return;
  }
  kallsyms_ = Kallsyms(read_if_present("/proc/kallsyms"));
  if (is_empty()) advice_ = "/proc/kallsyms shows no addresses; run as root, or see kernel.kptr_restrict";
  // Each line has a module's name, size, users, their names, state and address.
  const std::string modules = read_if_present("/proc/modules");
  for (std::string_view rest = modules; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const std::string name(take_word(line));
    line.remove_prefix(std::min(line.size(), line.find(" 0x")));
    std::string_view address = take_word(line);
    consume_prefix(address, "0x");
    if (const auto start = parse_integer<std::uint64_t>(address, 16)) module_starts_[name] = *start;
  }
}

std::string_view KernelNames::name_at(const Site& site) const {
  const Module& module = *site.mapping.module;
  if (module.kind == Module::Kind::kernel) return kallsyms_.name_at(site.address + shift_, "");
  const std::string name = kernel_module_name(module.file);
  // A module is put somewhere else each time that it is loaded.
  if (const auto start = module_starts_.find(name); start != module_starts_.end())
    return kallsyms_.name_at(site.address - site.mapping.start + start->second, name);
  return shift_ == 0 ? kallsyms_.name_at(site.address, name) : "";
}

}  // namespace stackpipe::perf_data
