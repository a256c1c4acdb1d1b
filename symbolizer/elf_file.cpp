#include "symbolizer/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <lzma.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace stackpipe {
namespace {

void start_libelf() { [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT); }

bool is_in_zstd(const ElfFile::Section& section, GElf_Chdr& header) {
  constexpr std::uint32_t zstd = 2;
  return (section.header.sh_flags & SHF_COMPRESSED) != 0 &&
         gelf_getchdr(section.handle, &header) != nullptr && header.ch_type == zstd;
}

template <typename Plain>
void append_plain(std::string& bytes, const Plain& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Empty if the data is damaged.
std::string unpack_xz(const Elf_Data& packed) {
  constexpr std::size_t largest = 1 << 28;
  for (std::size_t size = 16 * packed.d_size + 4096; size <= largest; size *= 4) {
    std::string bytes(size, '\0');
    std::uint64_t memory = largest;
    std::size_t read = 0;
    std::size_t written = 0;
    const lzma_ret result = lzma_stream_buffer_decode(
        &memory, 0, nullptr, static_cast<const std::uint8_t*>(packed.d_buf), &read, packed.d_size,
        reinterpret_cast<std::uint8_t*>(bytes.data()), &written, size);
    if (result != LZMA_BUF_ERROR) return bytes.substr(0, written);
  }
  return {};
}

}  // namespace

std::optional<File> open_regular_file(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return std::nullopt;
  return File(descriptor, path);
}

std::string read_if_present(const std::string& path) {
  std::optional<File> file = open_regular_file(path);
  std::string text;
  std::string block(1 << 16, '\0');
  while (const std::size_t size = file ? file->read(block.data(), block.size()) : 0)
    text.append(block, 0, size);
  return text;
}

std::string build_id_text(std::string_view bytes) {
  // perf keeps at most this many bytes of a build id.
  bytes = bytes.substr(0, 20);
  while (bytes.ends_with(std::string_view("\0\0\0\0", 4))) bytes.remove_suffix(4);
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  const std::optional<File> file = open_regular_file(path);
  if (!file) return nullptr;
  start_libelf();
  auto elf = std::make_unique<ElfFile>();
  elf->path_ = path;
  elf->elf_ = elf_begin(file->descriptor(), ELF_C_READ_MMAP, nullptr);
  // A recording of a whole machine has more modules than a process may have open files.
  if (!elf->read_headers() || elf_cntl(elf->elf_, ELF_C_FDREAD) != 0) return nullptr;
  return elf;
}

std::unique_ptr<ElfFile> ElfFile::from_bytes(std::string bytes) {
  start_libelf();
  auto elf = std::make_unique<ElfFile>();
  elf->bytes_ = std::move(bytes);
  elf->elf_ = elf_memory(elf->bytes_.data(), elf->bytes_.size());
  if (!elf->read_headers()) return nullptr;
  return elf;
}

std::unique_ptr<ElfFile> ElfFile::from_parts(std::uint16_t machine, const std::vector<Part>& parts) {
  std::string body;
  std::string names(1, '\0');
  std::vector<Elf64_Shdr> headers(1);
  const auto add = [&](const std::string& name, std::uint32_t type, std::uint64_t address,
                       std::string_view bytes) {
    Elf64_Shdr& header = headers.emplace_back();
    header.sh_name = static_cast<std::uint32_t>(names.find(name + '\0'));
    header.sh_type = type;
    header.sh_addr = address;
    header.sh_offset = sizeof(Elf64_Ehdr) + body.size();
    header.sh_size = bytes.size();
    body.append(bytes).append(8 - bytes.size() % 8, '\0');
  };
  for (const Part& part : parts) names += part.name + '\0';
  names.append(".shstrtab").push_back('\0');
  for (const Part& part : parts)
    add(part.name, SHT_PROGBITS, part.address, part.address != 0 ? part.bytes : part.bytes.substr(0, 1));
  add(".shstrtab", SHT_STRTAB, 0, names);

  Elf64_Ehdr header{};
  std::ranges::copy(
      std::array<unsigned char, 7>{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      header.e_ident);
  header.e_type = ET_DYN;
  header.e_machine = machine;
  header.e_version = EV_CURRENT;
  header.e_shoff = sizeof header + body.size();
  header.e_ehsize = sizeof header;
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = static_cast<std::uint16_t>(headers.size());
  header.e_shstrndx = header.e_shnum - 1;
  std::string bytes;
  append_plain(bytes, header);
  bytes += body;
  for (const Elf64_Shdr& section : headers) append_plain(bytes, section);

  std::unique_ptr<ElfFile> file = from_bytes(std::move(bytes));
  // All units of a package share its strings, which are too large to copy for each.
  for (std::size_t i = 0; file && i < parts.size(); ++i) {
    Elf_Data* const data =
        parts[i].address == 0 ? elf_getdata(file->sections_[i + 1].handle, nullptr) : nullptr;
    if (data == nullptr) continue;
    data->d_buf = const_cast<char*>(parts[i].bytes.data());
    data->d_size = parts[i].bytes.size();
  }
  return file;
}

std::string_view ElfFile::content_of(std::string_view section_name) const {
  const Section* const found = section(section_name);
  if (found == nullptr) return {};
  GElf_Chdr header{};
  const bool is_zstd = is_in_zstd(*found, header);
  if (!is_zstd && (found->header.sh_flags & SHF_COMPRESSED) != 0) elf_compress(found->handle, 0, 0);
  const Elf_Data* const data = elf_getdata(found->handle, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  std::string_view bytes(static_cast<const char*>(data->d_buf), data->d_size);
  if (!is_zstd) return bytes;

  const auto [entry, is_new] = unpacked_.try_emplace(found);
  std::string& unpacked = entry->second;
  // Real debug data never compresses by more than this ratio, so a damaged size cannot ask for all memory.
  constexpr std::uint64_t best_ratio = 1000;
  if (!is_new || header.ch_size / best_ratio > bytes.size()) return unpacked;
  bytes.remove_prefix(gelf_fsize(elf_, ELF_T_CHDR, 1, EV_CURRENT));
  unpacked.resize(header.ch_size);
  if (ZSTD_decompress(unpacked.data(), unpacked.size(), bytes.data(), bytes.size()) != unpacked.size())
    unpacked.clear();
  return unpacked;
}

bool ElfFile::has_zstd_sections() const {
  GElf_Chdr header{};
  return std::ranges::any_of(sections_, [&](const Section& section) { return is_in_zstd(section, header); });
}

bool ElfFile::read_headers() {
  if (elf_kind(elf_) != ELF_K_ELF || gelf_getehdr(elf_, &header_) == nullptr) return false;
  GElf_Phdr segment{};
  for (int i = 0; gelf_getphdr(elf_, i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_LOAD) segments_.push_back(segment);
  }
  std::size_t names = 0;
  elf_getshdrstrndx(elf_, &names);
  sections_.emplace_back();
  for (Elf_Scn* handle = elf_nextscn(elf_, nullptr); handle != nullptr; handle = elf_nextscn(elf_, handle)) {
    Section& section = sections_.emplace_back(Section{handle});
    gelf_getshdr(handle, &section.header);
    if (const char* name = elf_strptr(elf_, names, section.header.sh_name)) section.name = name;
  }
  return true;
}

const ElfFile::Section* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() || found->header.sh_type == SHT_NOBITS ? nullptr : &*found;
}

std::string ElfFile::build_id() const {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &bytes);
  return size > 0 ? build_id_text({static_cast<const char*>(bytes), static_cast<std::size_t>(size)}) : "";
}

bool ElfFile::has_dwarf() const {
  return section(".debug_info") != nullptr || section(".zdebug_info") != nullptr;
}

bool ElfFile::has_code() const {
  return std::ranges::none_of(sections_, [](const Section& section) {
    return section.name == ".text" && section.header.sh_type == SHT_NOBITS;
  });
}

std::unique_ptr<ElfFile> ElfFile::embedded_symbols() const {
  const Section* const packed = section(".gnu_debugdata");
  const Elf_Data* const data = packed != nullptr ? elf_getdata(packed->handle, nullptr) : nullptr;
  return data != nullptr && data->d_buf != nullptr ? from_bytes(unpack_xz(*data)) : nullptr;
}

}  // namespace stackpipe
