#pragma once

#include <memory>
#include <mutex>

#include "readers/perf/data/names/kernel_names.hpp"
#include "readers/perf/data/processes/module_finder.hpp"
#include "symbolizer/module_symbols.hpp"

namespace stackpipe::perf_data {

/// Starts the name of an address that several functions have had.
inline constexpr std::string_view ambiguous_prefix = "[ambiguous: ";

/// Knows the names in one module. One thread at a time may use it.
class NameSource {
 public:
  virtual ~NameSource() = default;

  /// The site's frames, outermost first, or none if it has no name. Their texts last as long as this object.
  virtual std::vector<SourceFrame> frames_at(const Site& site) = 0;

  /// Why sites have no name, and what would give them one.
  [[nodiscard]] virtual std::string advice() const = 0;

  /// Whether a file with the module's name was found and rejected, which the user may not expect.
  [[nodiscard]] virtual bool is_refused() const { return false; }
  [[nodiscard]] virtual bool lacks_split_dwarf() const { return false; }
  /// The build id of the file that ran, if it is known.
  [[nodiscard]] virtual std::string build_id() const { return {}; }
};

/// Opens the right NameSource for each kind of module. It is thread-safe.
class NameSources {
 public:
  NameSources(const ModuleFinder& finder, SymbolDetail detail, SymbolCache& cache)
      : finder_(finder), detail_(detail), cache_(cache) {}
  ~NameSources() { cache_.give_back(std::move(modules_)); }

  /// `image` is the module of the recording's kernel, or null.
  std::unique_ptr<NameSource> open(const Module& module, const Module* image);

 private:
  const KernelNames& kernel_names(const Module& image, KernelNames::Need need);

  const ModuleFinder& finder_;
  SymbolDetail detail_;
  SymbolCache& cache_;
  SymbolCache::Modules modules_;
  std::mutex kernel_mutex_;
  std::map<KernelNames::Need, KernelNames> kernel_names_;
};

}  // namespace stackpipe::perf_data
