#pragma once

#include <map>
#include <string>

#include "readers/perf/data/names/symbol_cache.hpp"
#include "readers/perf/data/processes/module_finder.hpp"

namespace stackpipe::perf_data {

/// Names the addresses of a recording's kernel and its modules from a kallsyms file: the one that was saved
/// with the recording, one on the symbol path, the copy in perf's cache, or that of the running kernel if it
/// is the same.
class KernelNames {
 public:
  enum class Need { kernel, modules };

  KernelNames(const ModuleFinder& finder, const Module& kernel, Need need, SymbolCache& cache);

  [[nodiscard]] bool is_empty() const { return kallsyms_->is_empty(); }
  /// perf's cached copy may be from an earlier boot, when other modules were loaded.
  [[nodiscard]] bool knows_modules() const { return !is_from_cache_; }

  /// Returns an empty name if no symbol covers the address.
  [[nodiscard]] std::string_view name_at(const Site& site) const;

  [[nodiscard]] const std::string& advice() const { return advice_; }

 private:
  void read_running_kernel(const ModuleFinder& finder, const Module& kernel, SymbolCache& cache);
  [[nodiscard]] std::string_view name_at(const Mapping& mapping, std::uint64_t address) const;

  std::shared_ptr<const Kallsyms> kallsyms_;
  bool is_from_cache_ = false;
  std::uint64_t shift_ = 0;  ///< Added to a recorded address to get the address in `kallsyms_`.
  struct LoadedModule {
    std::uint64_t start;
    std::string build_id;
  };
  std::map<std::string, LoadedModule, std::less<>> loaded_modules_;  ///< The running kernel's modules.
  std::string advice_ = "no symbol covers these addresses";
};

}  // namespace stackpipe::perf_data
