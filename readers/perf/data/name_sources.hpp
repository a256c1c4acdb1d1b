#pragma once

#include <memory>
#include <mutex>

#include "readers/perf/data/kernel_names.hpp"
#include "readers/perf/data/module_files.hpp"
#include "symbolizer/module_symbols.hpp"

namespace stackpipe::perf_data {

/// Knows the names in one module. One thread at a time may use it.
class NameSource {
 public:
  virtual ~NameSource() = default;

  /// Outermost first, and none if the site has no name. The texts last as long as this does.
  virtual std::vector<SourceFrame> frames_at(const Site& site) = 0;

  /// Why sites have no name, and what would give them one.
  [[nodiscard]] virtual std::string advice() const = 0;

  /// The module's file has been replaced, which the user may not expect.
  [[nodiscard]] virtual bool is_replaced() const { return false; }

  /// Why the names that it gave may be wrong, and what would make them sure; or nothing.
  [[nodiscard]] virtual std::string doubt() const { return {}; }
};

/// Opens what names each kind of module. Any threads may call it at once.
class NameSources {
 public:
  NameSources(const ModuleFinder& finder, SymbolDetail detail) : finder_(finder), detail_(detail) {}

  /// `image` is the module of the recording's kernel, or null.
  std::unique_ptr<NameSource> open(const Module& module, const Module* image);

 private:
  const ModuleFinder& finder_;
  SymbolDetail detail_;
  std::once_flag kallsyms_flag_;
  std::optional<KernelNames> kernel_names_;
};

}  // namespace stackpipe::perf_data
