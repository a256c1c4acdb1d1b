#include "readers/perf/data/name_sources.hpp"

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "readers/perf/data/range_map.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe::perf_data {
namespace {

std::vector<SourceFrame> one_frame(std::string_view name) {
  return name.empty() ? std::vector<SourceFrame>{} : std::vector<SourceFrame>{{name}};
}

/// For a module with one name, or with none.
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
  ElfNames(const Module& module, ModuleFiles files, SymbolDetail detail, const ModuleFinder& finder)
      : module_(module),
        symbols_(std::move(files), detail),
        doubt_(finder.doubt_about(module, symbols_.files())) {
    if (!doubt_.empty())
      doubt_ +=
          ", and there is no build id to check; record with --buildid-mmap, or put the recorded files on "
          "symbol_path";
    if (module.kind != Module::Kind::kernel) return;
    const std::optional<std::uint64_t> reference = symbols_.table().address_of(module.symbol);
    kernel_shift_ = reference && module.symbol_address != 0 ? *reference - module.symbol_address : 0;
  }

  std::vector<SourceFrame> frames_at(const Site& site) override {
    const auto address = kernel_shift_ ? site.address + *kernel_shift_
                                       : symbols_.files().address_of(site.offset(), site.mapping.file_offset);
    if (!address) return {};
    return symbols_.frames_at(site.follows_call ? symbols_.call_before(*address) : *address);
  }

  [[nodiscard]] std::string advice() const override {
    if (module_.kind != Module::Kind::vdso) return symbols_.advice();
    return symbols_.files().is_found() ? "the kernel names only the functions there that programs call"
                                       : "the recording is of another kernel; see 'perf archive'";
  }
  [[nodiscard]] bool is_replaced() const override { return symbols_.files().is_only_other_build(); }
  [[nodiscard]] std::string doubt() const override { return doubt_; }

 private:
  const Module& module_;
  ModuleSymbols symbols_;
  std::string doubt_;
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
  [[nodiscard]] std::string doubt() const override { return names_.doubt(); }

 private:
  const KernelNames& names_;
  std::deque<std::string> demangled_;
};

/// Lines of `START SIZE NAME`. It has no times, so an address has the name of the last function that was
/// there.
class PerfMapNames final : public NameSource {
 public:
  PerfMapNames(const Module& module, const ModuleFinder& finder) {
    std::vector<std::string> candidates = finder.search().in_folders(module.path);
    // This machine's process of that id is another one.
    if (!finder.is_of_other_host()) candidates.push_back(module.path);
    for (const std::string& path : candidates) {
      if (text_.empty() && finder.search().may_read(path)) text_ = read_if_present(path);
    }
    const auto take_number = [](std::string_view& line) {
      std::string_view word = take_word(line);
      consume_prefix(word, "0x");
      return parse_integer<std::uint64_t>(word, 16);
    };
    for (std::string_view rest = text_; !rest.empty();) {
      std::string_view line = take_until(rest, '\n');
      const auto start = take_number(line);
      const auto size = take_number(line);
      if (start && size) add(*start, *start + *size, trim(line));
    }
  }

  std::vector<SourceFrame> frames_at(const Site& site) override {
    const std::string_view* const name = names_.find(site.address);
    has_met_reuse_ = has_met_reuse_ || reused_.find(site.address) != nullptr;
    return one_frame(name != nullptr ? *name : "");
  }

  [[nodiscard]] std::string advice() const override {
    return !text_.empty()
               ? "the map does not cover these addresses"
               : "the file was not found; have the runtime write it (node --perf-basic-prof, python -X "
                 "perf, java -XX:+DumpPerfMapAtExit), or put it on symbol_path";
  }

  [[nodiscard]] std::string doubt() const override {
    return has_met_reuse_
               ? "the runtime put new code where other code had been, and the map has no times, so the "
                 "last name is used; a jitdump has times (node --perf-prof, with perf record -k mono)"
               : "";
  }

 private:
  void add(std::uint64_t start, std::uint64_t end, std::string_view name) {
    names_.insert(start, end, name, [&](std::uint64_t from, std::uint64_t to, std::string_view old_name) {
      if (old_name != name) reused_.insert(from, to, true);
    });
  }

  std::string text_;
  RangeMap<std::string_view> names_;
  RangeMap<bool> reused_;
  bool has_met_reuse_ = false;
};

}  // namespace

std::unique_ptr<NameSource> NameSources::open(const Module& module, const Module* image) {
  using enum Module::Kind;
  if (module.kind == generated) return std::make_unique<FixedName>(module.symbol, "it has no name");
  if (module.kind == jit) return std::make_unique<PerfMapNames>(module, finder_);
  if (module.kind == none || module.kind == data) {
    return std::make_unique<FixedName>(
        "",
        "a call chain led outside the code; build with -fno-omit-frame-pointer, "
        "or record with --call-graph dwarf");
  }
  ModuleFiles files = finder_.find(module);
  const bool is_in_kernel = module.kind == kernel || module.kind == kernel_module;
  // kallsyms is much smaller than vmlinux, but has neither lines nor inlined calls.
  const bool needs_vmlinux =
      module.kind != kernel_module && files.is_found() && (detail_.inlined_calls || detail_.lines);
  if (is_in_kernel && image != nullptr && !needs_vmlinux) {
    std::call_once(kallsyms_flag_, [&] { kernel_names_.emplace(finder_, *image); });
    if (!kernel_names_->is_empty() || !files.is_found())
      return std::make_unique<KallsymsNames>(*kernel_names_);
  }
  return std::make_unique<ElfNames>(module, std::move(files), detail_, finder_);
}

}  // namespace stackpipe::perf_data
