#pragma once

#include <set>
#include <string>

#include "readers/perf/data/file/header.hpp"
#include "symbolizer/binary.hpp"

namespace stackpipe::perf_data {

/// Something that holds code, and so a place to look for names. It never changes once it is made.
struct Module {
  enum class Kind {
    none,  ///< Stands for all addresses outside any mapping.
    data,  ///< Memory that cannot be run, which a broken call chain may point into.
    file,
    vdso,
    jit,  ///< Anonymous memory, whose names are in the process's perf map.
    kernel,
    kernel_module,
    generated,  ///< One function that the recording names itself, from a jitdump or a BPF program.
  };

  Kind kind = Kind::none;
  std::string path{};  ///< The path that frames show.
  std::string build_id{};
  std::string file{};  ///< The file from which a kernel module was loaded.
  /// For the kernel, a symbol whose recorded address shows how far the kernel was moved at boot. For
  /// generated code, the function's name.
  std::string symbol{};
  std::uint64_t symbol_address = 0;
  CodeKind code = CodeKind::native;
  Inode inode{};                     ///< A file's inode. It is 0 if the mapping has a build id instead.
  std::uint64_t size = 0;            ///< Set for the kernel, and for generated code with an unwind table.
  std::string unwind_table{};        ///< For generated code, in the format of `.eh_frame`.
  bool is_in_pid_namespace = false;  ///< Of anonymous memory.
  std::int32_t first_pid = 0;        ///< The first process that mapped it. Comparisons ignore this field.

  [[nodiscard]] auto key() const {
    return std::tie(kind, path, build_id, file, symbol, symbol_address, code, inode, size, unwind_table);
  }
  friend bool operator<(const Module& a, const Module& b) { return a.key() < b.key(); }
};

struct Mapping {
  const Module* module = nullptr;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t file_offset = 0;

  friend bool operator==(const Mapping&, const Mapping&) = default;
};

/// A place in a module's code. It is the same in all processes that map the module.
struct Site {
  Mapping mapping;  ///< The first mapping in which the site was seen.
  std::uint64_t address = 0;
  bool follows_call = false;  ///< It is a return address, and so the call itself lies just before it.

  /// A position inside the instruction that ran.
  [[nodiscard]] std::uint64_t code_address() const { return address - (follows_call ? 1 : 0); }
  /// The offset in the module's file. For the kernel and JIT code, which have no file, it is the address.
  [[nodiscard]] std::uint64_t offset() const { return address - mapping.start + mapping.file_offset; }
};

enum class SiteId : std::uint32_t {};

/// What an `MMAP` or `MMAP2` record says.
struct MapRecord {
  std::int32_t pid = 0;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t file_offset = 0;
  std::string_view path;
  std::string build_id;
  Inode inode;
  bool is_executable = true;
  bool is_huge = false;
  bool is_compiled_java =
      false;  ///< simpleperf lists such code as a file, whose symbols have their addresses in memory.

  explicit MapRecord(const RawRecord& record);
};

/// Interns modules, so that equal modules have equal pointers.
class Modules {
 public:
  explicit Modules(const FileHeader& header, const Limit& limit) : header_(header), limit_(limit) {}

  Mapping user_mapping(const MapRecord& record, bool is_in_pid_namespace);
  Mapping kernel_mapping(const MapRecord& record);
  const Module* intern(Module module);

 private:
  [[nodiscard]] std::string build_id_of(const MapRecord& record) const;

  const FileHeader& header_;
  Limit limit_;
  std::set<Module> modules_;
};

/// `ath9k_hw` for `/lib/modules/6.1/ath9k-hw.ko.xz`, and for `[ath9k_hw]`.
std::string kernel_module_name(std::string_view path);

}  // namespace stackpipe::perf_data
