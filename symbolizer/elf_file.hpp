#pragma once

#include <gelf.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/file.hpp"

namespace stackpipe {

/// Nothing unless it is a regular file that can be read. Recordings name paths, which may lead to pipes.
std::optional<File> open_regular_file(const std::string& path);

/// In hex, and without the zeros that old versions of perf pad a short one with.
std::string build_id_text(std::string_view bytes);

/// An ELF file, for one thread at a time. What is missing or damaged in it is reported as absent.
class ElfFile {
 public:
  struct Section {
    Elf_Scn* handle = nullptr;
    GElf_Shdr header{};
    std::string_view name;
  };

  /// Both give null for what is no ELF file.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  static std::unique_ptr<ElfFile> from_bytes(std::string bytes);

  ElfFile() = default;
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile() { elf_end(elf_); }

  [[nodiscard]] Elf* handle() const { return elf_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const GElf_Ehdr& header() const { return header_; }
  [[nodiscard]] const std::vector<GElf_Phdr>& loaded_segments() const { return segments_; }

  /// By their indexes in the file.
  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }

  /// Null if there is none, or the file only notes that another one has it.
  [[nodiscard]] const Section* section(std::string_view name) const;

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
};

}  // namespace stackpipe
