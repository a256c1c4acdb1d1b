#include "readers/perf/data/names/symbol_cache.hpp"

#include <fmt/core.h>

namespace stackpipe::perf_data {
namespace {

/// Has all that the names and the advice depend on. It is empty unless the files were found on disk.
std::string key_of(const ModuleFiles& files, SymbolDetail detail) {
  if (!files.is_found()) return {};
  std::string key =
      fmt::format("{} {} {} {}", detail.inlined_calls, detail.lines, files.was_requested, files.build_id);
  for (const ElfFile* file : {files.program.get(), files.debug.get(), files.package.get()}) {
    key += '\0';
    if (file == nullptr) continue;
    const std::optional<std::int64_t> written_at = time_of_last_write(file->path());
    if (!written_at) return {};
    key += fmt::format("{} {} {}", *written_at, file->build_id(), file->path());
  }
  return key;
}

}  // namespace

std::shared_ptr<const Kallsyms> SymbolCache::kallsyms(const std::string& path) {
  const std::scoped_lock lock(kallsyms_mutex_);
  if (kallsyms_ && path == kallsyms_path_) return kallsyms_;
  auto read = std::make_shared<const Kallsyms>(read_if_present(path));
  if (read->is_empty()) return read;
  kallsyms_path_ = path;
  return kallsyms_ = read;
}

ModuleSymbols& SymbolCache::open(ModuleFiles files, SymbolDetail detail, Modules& in_use) {
  std::string key = key_of(files, detail);
  std::unique_lock lock(modules_mutex_);
  for (Modules& modules : returned_) {
    if (auto node = modules.extract(key)) return *in_use.insert(std::move(node))->second;
  }
  lock.unlock();
  auto symbols = std::make_unique<ModuleSymbols>(std::move(files), detail);
  lock.lock();
  return *in_use.emplace(std::move(key), std::move(symbols))->second;
}

void SymbolCache::give_back(Modules modules) {
  // A missing split DWARF file is reported only for a recording that needs it.
  std::erase_if(modules,
                [](const auto& entry) { return entry.first.empty() || entry.second->lacks_split_dwarf(); });
  const std::scoped_lock lock(modules_mutex_);
  returned_.push_front(std::move(modules));
  if (returned_.size() > 2) returned_.pop_back();
}

}  // namespace stackpipe::perf_data
