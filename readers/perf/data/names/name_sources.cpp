#include "readers/perf/data/names/name_sources.hpp"

#include <fmt/format.h>

#include "core/text/strings.hpp"
#include "readers/perf/data/names/perf_map.hpp"
#include "readers/perf/names.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe::perf_data {
namespace {

std::vector<SourceFrame> one_frame(std::string_view name) {
  return name.empty() ? std::vector<SourceFrame>{} : std::vector<SourceFrame>{{name}};
}

/// Gives all addresses of a module the same name, or no name.
class FixedName final : public NameSource {
 public:
  FixedName(std::string_view name, const char* advice) : name_(name), advice_(advice) {}

  std::vector<SourceFrame> frames_at(const Site& /*site*/) override { return one_frame(name_); }
  [[nodiscard]] std::string advice() const override { return advice_; }

 private:
  std::string_view name_;
  const char* advice_;
};

class ElfNames final : public NameSource {
 public:
  ElfNames(const Module& module, ModuleSymbols& symbols) : module_(module), symbols_(symbols) {
    if (module.kind != Module::Kind::kernel) return;
    const std::optional<std::uint64_t> reference = symbols_.table().address_of(module.symbol);
    kernel_shift_ = reference && module.symbol_address != 0 ? *reference - module.symbol_address : 0;
  }

  std::vector<SourceFrame> frames_at(const Site& site) override {
    // A return address may lie just past the end of its segment, so the byte before it is placed.
    const std::uint64_t back = site.follows_call ? 1 : 0;
    const auto address = kernel_shift_
                             ? site.address - back + *kernel_shift_
                             : symbols_.files().address_of(site.offset() - back, site.mapping.file_offset);
    if (!address) return {};
    return symbols_.frames_at(site.follows_call ? symbols_.call_before(*address + 1) : *address);
  }

  [[nodiscard]] std::string advice() const override {
    if (module_.kind != Module::Kind::vdso) return symbols_.advice();
    return symbols_.files().is_found() ? "the kernel names only the functions there that programs call"
                                       : "the recording is of another kernel; give the recorded machine's "
                                         "~/.debug with --symbol-path";
  }
  [[nodiscard]] bool is_refused() const override { return symbols_.files().is_refused(); }
  [[nodiscard]] bool lacks_split_dwarf() const override { return symbols_.lacks_split_dwarf(); }
  [[nodiscard]] std::string build_id() const override { return symbols_.files().build_id; }

 private:
  const Module& module_;
  ModuleSymbols& symbols_;
  std::optional<std::uint64_t> kernel_shift_;
};

class KallsymsNames final : public NameSource {
 public:
  explicit KallsymsNames(const KernelNames& names) : names_(names) {}

  std::vector<SourceFrame> frames_at(const Site& site) override {
    const std::string_view name = names_.name_at(site);
    return one_frame(name.starts_with("_R") ? demangled_.emplace_back(demangle(name)) : name);
  }
  [[nodiscard]] std::string advice() const override { return names_.advice(); }

 private:
  const KernelNames& names_;
  std::deque<std::string> demangled_;
};

class PerfMapNames final : public NameSource {
 public:
  PerfMapNames(const Module& module, const ModuleFinder& finder) : map_(module, finder) {}

  std::vector<SourceFrame> frames_at(const Site& site) override {
    const std::vector<std::string_view> written = map_.names_at(site.code_address());
    // A recompiled function may be spelled differently in the map, and still have the same tidied name.
    std::vector<std::string> names;
    for (const std::string_view name : written) {
      std::string tidy = fmt::format("{}", fmt::join(perf::function_names(name, CodeKind::jit), "->"));
      if (names.size() <= most_candidates && std::ranges::count(names, tidy) == 0)
        names.push_back(std::move(tidy));
    }
    if (names.size() < 2) return one_frame(written.empty() ? "" : written.back());
    if (names.size() > most_candidates) names.back() = "...";
    return one_frame(
        *ambiguous_.insert(fmt::format("{}{}]", ambiguous_prefix, fmt::join(names, " | "))).first);
  }

  [[nodiscard]] std::string advice() const override {
    if (!ambiguous_.empty())
      return "the runtime put new code where other code had been, and the map has no times; a jitdump has "
             "them (node --perf-prof, with perf record -k mono)";
    return map_.is_found() ? "the map does not cover these addresses"
                           : "the file was not found; have the runtime write it (node --perf-basic-prof, "
                             "python -X perf, java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit), "
                             "or give it with --symbol-path (for a container's, record with --namespaces)";
  }

 private:
  static constexpr std::size_t most_candidates = 8;

  PerfMap map_;
  std::set<std::string> ambiguous_;
};

class EmbeddedNames final : public NameSource {
 public:
  EmbeddedNames(const Module& module, const EmbeddedFile& file) : module_(module), file_(file) {}

  std::vector<SourceFrame> frames_at(const Site& site) override {
    std::string_view name = file_.name_at(site.code_address(), site.mapping.start, site.mapping.file_offset);
    // All symbols of Android's linker have this prefix.
    consume_prefix(name, "__dl_");
    const auto [entry, is_new] = demangled_.try_emplace(name);
    if (is_new) entry->second = demangle(name);
    return one_frame(entry->second);
  }
  [[nodiscard]] std::string advice() const override {
    return "the recording has no symbol for these addresses; give the unstripped file with --symbol-path";
  }
  [[nodiscard]] std::string build_id() const override { return module_.build_id; }

 private:
  const Module& module_;
  const EmbeddedFile& file_;
  std::map<std::string_view, std::string> demangled_;
};

}  // namespace

const KernelNames& NameSources::kernel_names(const Module& image, KernelNames::Need need) {
  const std::lock_guard lock(kernel_mutex_);
  const KernelNames& names =
      kernel_names_.try_emplace(KernelNames::Need::kernel, finder_, image, KernelNames::Need::kernel, cache_)
          .first->second;
  return names.knows_modules() ? names
                               : kernel_names_.try_emplace(need, finder_, image, need, cache_).first->second;
}

std::unique_ptr<NameSource> NameSources::open(const Module& module, const Module* image) {
  using enum Module::Kind;
  if (module.kind == generated) return std::make_unique<FixedName>(module.symbol, "it has no name");
  if (module.kind == jit) return std::make_unique<PerfMapNames>(module, finder_);
  if (module.kind == none || module.kind == data) {
    return std::make_unique<FixedName>("",
                                       "a call chain led outside the code; build with "
                                       "-fno-omit-frame-pointer, or record with --call-graph dwarf");
  }
  ModuleFiles files = finder_.find(module);
  const EmbeddedFile* const embedded =
      finder_.recording().header.simpleperf.file_at(module.kind == kernel_module ? module.file : module.path);
  const bool is_unstripped = files.debug || (files.program && files.program->section(".symtab") != nullptr);
  if (embedded != nullptr && !is_unstripped) return std::make_unique<EmbeddedNames>(module, *embedded);
  // kallsyms is much smaller than vmlinux, but has neither lines nor inlined calls.
  const bool prefers_file =
      is_unstripped && (module.kind == kernel_module || detail_.inlined_calls || detail_.lines);
  if ((module.kind == kernel || module.kind == kernel_module) && image != nullptr && !prefers_file) {
    const KernelNames& names =
        kernel_names(*image, module.kind == kernel ? KernelNames::Need::kernel : KernelNames::Need::modules);
    if (!names.is_empty() || (!files.is_found() && module.kind == kernel))
      return std::make_unique<KallsymsNames>(names);
  }
  return std::make_unique<ElfNames>(module, cache_.open(std::move(files), detail_, modules_));
}

}  // namespace stackpipe::perf_data
