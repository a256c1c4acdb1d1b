#include "symbolizer/symbol_table.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

#include "core/text/strings.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe {
namespace {

/// A symbol section with its strings.
class RawSymbols {
 public:
  RawSymbols(const ElfFile& file, std::string_view name) {
    const ElfFile::Section* const section = file.section(name);
    if (section == nullptr || section->header.sh_link >= file.sections().size()) return;
    const Elf_Data* const strings = elf_getdata(file.sections()[section->header.sh_link].handle, nullptr);
    if (strings == nullptr || strings->d_buf == nullptr) return;
    strings_ = {static_cast<const char*>(strings->d_buf), strings->d_size};
    if (strings_.ends_with('\0')) symbols_ = elf_getdata(section->handle, nullptr);
  }

  bool get(std::size_t index, GElf_Sym& symbol) const {
    return gelf_getsym(symbols_, static_cast<int>(index), &symbol) != nullptr;
  }

  /// Returns null if the symbol has no name.
  [[nodiscard]] const char* name_of(const GElf_Sym& symbol) const {
    return symbol.st_name != 0 && symbol.st_name < strings_.size() ? &strings_[symbol.st_name] : nullptr;
  }

 private:
  Elf_Data* symbols_ = nullptr;
  std::string_view strings_;
};

bool is_function_or_label(const GElf_Sym& symbol, const ElfFile::Section& section) {
  const int type = GELF_ST_TYPE(symbol.st_info);
  if ((section.header.sh_flags & SHF_EXECINSTR) == 0) return false;
  if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT) return true;
  const int visibility = GELF_ST_VISIBILITY(symbol.st_other);
  return type == STT_NOTYPE && visibility != STV_HIDDEN && visibility != STV_INTERNAL;
}

/// The slot of the GOT that an x86-64 entry jumps through, which is the only `jmp *offset(%rip)` in it.
template <typename IsSlot>
std::optional<std::uint64_t> slot_of_entry(std::string_view code, std::uint64_t address, IsSlot is_slot) {
  constexpr std::size_t jump_size = 6;
  for (std::size_t at = code.find("\xFF\x25"); at != npos && at + jump_size <= code.size();
       at = code.find("\xFF\x25", at + 1)) {
    std::int32_t offset = 0;
    std::memcpy(&offset, code.data() + at + 2, sizeof offset);
    if (const std::uint64_t slot = address + at + jump_size + static_cast<std::uint64_t>(offset);
        is_slot(slot))
      return slot;
  }
  return std::nullopt;
}

/// The symbol of each relocation for the PLT, by the address of its slot in the GOT.
std::vector<std::pair<std::uint64_t, std::size_t>> plt_relocations(const ElfFile& file) {
  std::vector<std::pair<std::uint64_t, std::size_t>> found;
  if (const ElfFile::Section* section = file.section(".rela.plt")) {
    GElf_Rela entry{};
    for (int i = 0; gelf_getrela(elf_getdata(section->handle, nullptr), i, &entry) != nullptr; ++i)
      found.emplace_back(entry.r_offset, GELF_R_SYM(entry.r_info));
  } else if (const ElfFile::Section* plain = file.section(".rel.plt")) {
    GElf_Rel entry{};
    for (int i = 0; gelf_getrel(elf_getdata(plain->handle, nullptr), i, &entry) != nullptr; ++i)
      found.emplace_back(entry.r_offset, GELF_R_SYM(entry.r_info));
  }
  // The entries are in the order of the slots, which the relocations need not be.
  std::ranges::sort(found);
  return found;
}

}  // namespace

SymbolTable::SymbolTable(const ModuleFiles& files) {
  is_complete_ = (files.debug && add_symbols(*files.debug, ".symtab")) ||
                 (files.program && add_symbols(*files.program, ".symtab"));
  if (files.program && !is_complete_) {
    embedded_ = files.program->embedded_symbols();
    is_complete_ = embedded_ && add_symbols(*embedded_, ".symtab");
    add_symbols(*files.program, ".dynsym");
  }
  if (files.program) add_plt_entries(*files.program);
  std::ranges::sort(symbols_, [](const Symbol& a, const Symbol& b) {
    return a.start != b.start ? a.start < b.start : a.order < b.order;
  });
}

bool SymbolTable::add_symbols(const ElfFile& file, std::string_view section_name) {
  const RawSymbols raw(file, section_name);
  const std::size_t before = symbols_.size();
  const bool is_arm = file.header().e_machine == EM_ARM;
  const bool has_mapping_symbols =
      is_arm || file.header().e_machine == EM_AARCH64 || file.header().e_machine == EM_RISCV;
  GElf_Sym symbol{};
  for (std::size_t i = 1; raw.get(i, symbol); ++i) {
    const char* const name = raw.name_of(symbol);
    if (name == nullptr || symbol.st_shndx >= file.sections().size()) continue;
    const ElfFile::Section& section = file.sections()[symbol.st_shndx];
    if (!is_function_or_label(symbol, section) || (has_mapping_symbols && name[0] == '$')) continue;
    // mold adds its own symbols for PLT entries, in another spelling.
    if (section.name == ".plt" && file.has_code() && std::strchr(name, '$') != nullptr) continue;
    // In a kernel module, every section starts at 0.
    if (file.header().e_type == ET_REL && section.name != ".text") continue;
    // The lowest bit marks Thumb code.
    const std::uint64_t start = is_arm ? symbol.st_value & ~std::uint64_t{1} : symbol.st_value;
    const bool has_size = symbol.st_size != 0;
    symbols_.push_back({start,
                        has_size ? start + symbol.st_size : section.header.sh_addr + section.header.sh_size,
                        name, static_cast<std::uint32_t>(symbols_.size()),
                        static_cast<std::uint8_t>(GELF_ST_BIND(symbol.st_info)), has_size, false});
  }
  return symbols_.size() > before;
}

void SymbolTable::add_plt_entries(const ElfFile& file) {
  const int machine = file.header().e_machine;
  // With indirect branch tracking, calls go through a second table, which has no header.
  const ElfFile::Section* const second = file.section(".plt.sec");
  const ElfFile::Section* const plt = second != nullptr ? second : file.section(".plt");
  if (plt == nullptr) return;
  const auto relocations = plt_relocations(file);
  const RawSymbols raw(file, ".dynsym");
  const auto add_entry = [&](std::uint64_t start, std::uint64_t size, std::size_t index) {
    GElf_Sym symbol{};
    const char* const name = raw.get(index, symbol) ? raw.name_of(symbol) : nullptr;
    symbols_.push_back({start, start + size, name != nullptr ? name : "",
                        static_cast<std::uint32_t>(symbols_.size()), STB_GLOBAL, true, true});
  };

  // Linkers differ in the size of the PLT's header, so each entry's slot is read from its code.
  if (machine == EM_X86_64) {
    constexpr std::size_t size = 16;
    const std::map<std::uint64_t, std::size_t> by_slot(relocations.begin(), relocations.end());
    const std::string_view code = file.content_of(plt->name);
    for (std::size_t at = 0; at + size <= code.size(); at += size) {
      const auto slot = slot_of_entry(code.substr(at, size), plt->header.sh_addr + at,
                                      [&](std::uint64_t address) { return by_slot.contains(address); });
      if (slot) add_entry(plt->header.sh_addr + at, size, by_slot.at(*slot));
    }
    return;
  }

  const std::uint64_t header_size = second != nullptr                              ? 0
                                    : machine == EM_ARM                            ? 20
                                    : machine == EM_AARCH64 || machine == EM_RISCV ? 32
                                                                                   : 16;
  if (relocations.empty() || plt->header.sh_size < header_size) return;
  const std::uint64_t size = (plt->header.sh_size - header_size) / relocations.size();
  // Any other size is a layout that is not known here.
  if (size != 12 && size != 16 && size != 24) return;
  std::uint64_t start = plt->header.sh_addr + header_size;
  for (const auto& [slot, index] : relocations) add_entry(std::exchange(start, start + size), size, index);
}

std::string_view SymbolTable::name_at(std::uint64_t address) {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
  const auto end = static_cast<std::size_t>(after - symbols_.begin());
  // A function may hold smaller symbols that end before the address.
  constexpr std::size_t most_steps_back = 8;
  for (std::size_t last = end; last-- > end - std::min(end, most_steps_back);) {
    const Symbol& symbol = symbols_[last];
    // Without a size, a symbol reaches only to the next.
    if (address >= symbol.end || (!symbol.has_size && symbol.start != symbols_[end - 1].start)) continue;
    if (const auto known = known_names_.find(last); known != known_names_.end()) return known->second;
    std::size_t first = last;
    while (first > 0 && symbols_[first - 1].start == symbol.start) --first;
    return known_names_[last] = names_.emplace_back(best_name(first, last));
  }
  return {};
}

std::string SymbolTable::best_name(std::size_t first, std::size_t last) const {
  std::string best;
  std::tuple<bool, bool, bool, std::size_t, std::size_t> best_rank;
  for (std::size_t i = first; i <= last; ++i) {
    const Symbol& symbol = symbols_[i];
    std::string name = demangle(symbol.name) + (symbol.is_plt_entry ? "@plt" : "");
    const std::size_t underscores = std::min(name.find_first_not_of('_'), name.size());
    const std::tuple rank(symbol.has_size || i == last, symbol.binding != STB_WEAK,
                          symbol.binding == STB_GLOBAL, SIZE_MAX - underscores, name.size());
    if (i > first && rank <= best_rank) continue;
    best = std::move(name);
    best_rank = rank;
  }
  return best;
}

std::optional<std::uint64_t> SymbolTable::address_of(std::string_view symbol) const {
  const auto found = std::ranges::find_if(symbols_, [&](const Symbol& each) { return each.name == symbol; });
  return found != symbols_.end() ? std::optional(found->start) : std::nullopt;
}

}  // namespace stackpipe
