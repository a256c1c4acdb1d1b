#include "symbolizer/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <lzma.h>

#include <algorithm>
#include <filesystem>

namespace stackpipe {
namespace {

void start_libelf() { [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT); }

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

std::string build_id_text(std::string_view bytes) {
  // perf keeps no more than this.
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
