#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "readers/perf/data/names/kallsyms.hpp"
#include "symbolizer/module_symbols.hpp"

namespace stackpipe::perf_data {

/// Keeps the symbols that one recording has read for the next, which is mostly of the same programs. It is
/// thread-safe.
class SymbolCache {
 public:
  /// By the identity of their files, and the detail that they give.
  using Modules = std::multimap<std::string, std::unique_ptr<ModuleSymbols>>;

  /// Empty if the file cannot be read.
  std::shared_ptr<const Kallsyms> kallsyms(const std::string& path);

  /// Adds the symbols of `files` to `in_use`, and returns them. They are for one thread at a time, so they
  /// leave the cache.
  ModuleSymbols& open(ModuleFiles files, SymbolDetail detail, Modules& in_use);

  /// Takes back what a recording has used. Only the last two recordings' modules are kept.
  void give_back(Modules modules);

 private:
  std::mutex kallsyms_mutex_;
  std::string kallsyms_path_;
  std::shared_ptr<const Kallsyms> kallsyms_;
  std::mutex modules_mutex_;
  std::deque<Modules> returned_;
};

}  // namespace stackpipe::perf_data
