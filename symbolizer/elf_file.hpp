#pragma once

#include <gelf.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/files/file.hpp"

namespace stackpipe {

/// Opens only a regular file that can be read, because a path in a recording may lead to a pipe.
std::optional<File> open_regular_file(const std::string& path);

/// All of a file whose size is not known beforehand, as in /proc. Empty if it cannot be read.
std::string read_if_present(const std::string& path);

/// A build id in hex, without the zeros that old versions of perf pad a short one with.
std::string build_id_text(std::string_view bytes);

/// An ELF file, for one thread at a time. What is missing or damaged in it is reported as absent.
class ElfFile {
 public:
  struct Section {
    Elf_Scn* handle = nullptr;
    GElf_Shdr header{};
    std::string_view name;
  };

  /// Both return null for anything but an ELF file.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  static std::unique_ptr<ElfFile> from_bytes(std::string bytes);

  struct Part {
    std::string name;
    std::string_view bytes;  ///< They must last as long as the file, unless the part has an address.
    std::uint64_t address = 0;
  };
  /// A file of just these sections, as libdw takes its data in no other form.
  static std::unique_ptr<ElfFile> from_parts(std::uint16_t machine, const std::vector<Part>& parts);

  ElfFile() = default;
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile() { elf_end(elf_); }

  [[nodiscard]] Elf* handle() const { return elf_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const GElf_Ehdr& header() const { return header_; }
  [[nodiscard]] const std::vector<GElf_Phdr>& loaded_segments() const { return segments_; }

  /// The sections, in the order of the file.
  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }

  /// Returns null if the section is missing, or has no content in this file, as in a debug file's `.text`.
  [[nodiscard]] const Section* section(std::string_view name) const;

  /// A section's decompressed bytes, which last as long as the file. Empty if it is missing or damaged.
  [[nodiscard]] std::string_view content_of(std::string_view section_name) const;
  /// libelf reads zstd sections only from version 0.189, and only if it was built with zstd.
  [[nodiscard]] bool has_zstd_sections() const;
  [[nodiscard]] std::string build_id() const;
  [[nodiscard]] bool has_dwarf() const;

  /// False for a separate debug file.
  [[nodiscard]] bool has_code() const;

  /// The symbols that Fedora and others keep compressed in `.gnu_debugdata`, or null.
  [[nodiscard]] std::unique_ptr<ElfFile> embedded_symbols() const;

 private:
  bool read_headers();

  Elf* elf_ = nullptr;
  std::string path_;
  std::string bytes_;
  GElf_Ehdr header_{};
  std::vector<GElf_Phdr> segments_;
  std::vector<Section> sections_;
  mutable std::map<const Section*, std::string> unpacked_;
};

}  // namespace stackpipe
