#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "readers/perf/data/file/format.hpp"

namespace stackpipe::perf_data {

/// The symbols of one file that simpleperf saved in a recording: those that samples hit.
struct EmbeddedFile {
  enum class Type : std::uint32_t { kernel, kernel_module, elf, dex, symbol_map };

  struct Symbol {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    std::string name;
  };

  Type type = Type::kernel;
  std::uint64_t code_address = 0;  ///< The address at which the file's code starts.
  std::optional<std::uint64_t>
      code_offset;              ///< The same place in the file, or in the memory of a kernel module.
  std::vector<Symbol> symbols;  ///< Sorted by start address.

  /// The mangled name at an address in a mapping of the file, or nothing.
  [[nodiscard]] std::string_view name_at(std::uint64_t address, std::uint64_t mapping_start,
                                         std::uint64_t mapping_offset) const;
};

/// What Android's simpleperf adds to perf's format. See its record_file_format.h.
struct SimpleperfData {
  static constexpr std::uint64_t first_feature = 128;

  bool is_present = false;
  std::map<std::string, EmbeddedFile, std::less<>> files;  ///< By path.
  std::string kallsyms;

  static bool has_files(std::uint64_t feature);
  void take_files(std::uint64_t feature, ByteCursor in);

  /// Returns null unless the recording has symbols for that file.
  [[nodiscard]] const EmbeddedFile* file_at(std::string_view path) const;
};

}  // namespace stackpipe::perf_data
