#include "readers/perf/data/processes/modules.hpp"

#include <fmt/core.h>

#include "core/text/strings.hpp"
#include "readers/perf/names.hpp"
#include "symbolizer/elf_file.hpp"

namespace stackpipe::perf_data {
namespace {

bool is_anonymous(const MapRecord& record) {
  const std::string_view path = record.path;
  return record.is_huge || path == "//anon" || path == "[heap]" || path.starts_with("[anon:") ||
         path.starts_with("/dev/zero") || path.starts_with("/anon_hugepage") || path.starts_with("[stack") ||
         path.starts_with("/SYSV") || path.starts_with("/memfd:doublemapper");
}

std::uint64_t end_of(const MapRecord& record) {
  return record.start + std::min(record.size, UINT64_MAX - record.start);
}

}  // namespace

MapRecord::MapRecord(const RawRecord& record) {
  ByteCursor in = record.fields();
  pid = in.read<std::int32_t>();
  in.u32();
  start = in.u64();
  size = in.u64();
  file_offset = in.u64();
  is_executable = !record.has_misc_bit(13);
  if (record.type == RecordType::mmap2) {
    const std::string_view identity = in.take(24);
    if (record.has_misc_bit(14))
      build_id = build_id_text(identity.substr(4, static_cast<std::uint8_t>(identity[0])));
    if (!record.has_misc_bit(14)) inode = ByteCursor(identity.substr(8), "", 0).read<Inode>();
    constexpr std::uint32_t executable = 4;
    constexpr std::uint32_t huge_pages = 0x40000;
    constexpr std::uint32_t compiled_java = 0x4000;
    const std::uint32_t protection = in.u32();
    is_executable = (protection & executable) != 0;
    is_compiled_java = (protection & compiled_java) != 0;
    is_huge = (in.u32() & huge_pages) != 0;
  }
  path = in.last_text();
}

std::string kernel_module_name(std::string_view path) {
  std::string_view name = base_name(path);
  if (consume_prefix(name, "[")) consume_suffix(name, "]");
  return replaced(name.substr(0, name.find(".ko")), "-", "_");
}

const Module* Modules::intern(Module module) {
  limit_.check(modules_.size());
  return &*modules_.insert(std::move(module)).first;
}

std::string Modules::build_id_of(const MapRecord& record) const {
  const auto found = header_.build_ids.find(record.path);
  return record.build_id.empty() && found != header_.build_ids.end() ? found->second : record.build_id;
}

Mapping Modules::user_mapping(const MapRecord& record, bool is_in_pid_namespace) {
  using enum Module::Kind;
  std::string_view path = record.path;
  consume_suffix(path, " (deleted)");
  const auto mapped = [&](Module module, std::uint64_t file_offset) {
    return Mapping{intern(std::move(module)), record.start, end_of(record), file_offset};
  };
  if (record.is_compiled_java)
    return mapped({.kind = file, .path = std::string(path), .code = CodeKind::jit}, record.start);
  // Android's interpreter runs dex files, which are mapped as data.
  const bool has_symbols = header_.simpleperf.file_at(path) != nullptr;
  if (!record.is_executable && !has_symbols) return mapped({data, std::string(path)}, 0);
  if (is_anonymous(record) && !has_symbols) {
    return mapped({.kind = jit,
                   .path = fmt::format("/tmp/perf-{}.map", record.pid),
                   .code = CodeKind::jit,
                   .is_in_pid_namespace = is_in_pid_namespace,
                   .first_pid = record.pid},
                  record.start);
  }
  if (path == "[vdso]") return mapped({vdso, std::string(path), build_id_of(record)}, 0);
  return mapped({.kind = file,
                 .path = std::string(path),
                 .build_id = build_id_of(record),
                 .code = perf::code_kind({.module = path}),
                 .inode = record.inode,
                 .first_pid = record.pid},
                record.file_offset);
}

Mapping Modules::kernel_mapping(const MapRecord& record) {
  Module module{
      .kind = Module::Kind::kernel_module, .build_id = build_id_of(record), .code = CodeKind::kernel};
  std::uint64_t end = end_of(record);
  if (std::string_view symbol = record.path; consume_prefix(symbol, "[kernel.kallsyms]")) {
    module.kind = Module::Kind::kernel;
    module.path = "[kernel.kallsyms]";
    if (!header_.kernel_build_id.empty()) module.build_id = header_.kernel_build_id;
    module.symbol = symbol;
    module.symbol_address = record.file_offset;
    module.size = record.size;
    // perf records no range if the kernel hid its addresses.
    if (end == 0) end = UINT64_MAX;
  } else {
    module.file = record.path;
    module.path = module.build_id.empty() ? '[' + kernel_module_name(record.path) + ']' : module.file;
  }
  return {intern(std::move(module)), record.start, end, record.start};
}

}  // namespace stackpipe::perf_data
