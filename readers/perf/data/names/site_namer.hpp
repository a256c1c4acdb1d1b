#pragma once

#include <map>
#include <span>

#include "readers/perf/data/names/name_sources.hpp"
#include "symbolizer/symbolizer.hpp"

namespace stackpipe::perf_data {

/// Looks each site up once, and turns stacks of sites into stacks of frames.
class SiteNamer {
 public:
  /// With `keeps_addresses`, a frame without a name keeps its address and mapping, to be symbolized later.
  SiteNamer(Symbolizer& symbolizer, const ModuleFinder& finder, bool keeps_addresses, Symbols& symbols,
            SymbolCache& cache)
      : symbolizer_(symbolizer),
        sources_(finder, symbolizer.detail(), cache),
        keeps_addresses_(keeps_addresses),
        symbols_(symbols) {}

  /// Names new sites, whose ids follow those added before. Modules are searched in parallel.
  void add(const std::vector<Site>& sites, const Module* kernel, unsigned jobs);

  /// Replaces `frames` with those of `sites`, which are innermost first.
  void name(std::span<const SiteId> sites, std::vector<FrameId>& frames);

  /// Says what share of frames lacks a name.
  void report(Notes& notes);

 private:
  struct Named {
    const Module* module = nullptr;
    std::uint32_t first_frame = 0;
    std::uint32_t end_frame = 0;
    bool has_name = false;
    std::uint64_t uses = 0;
  };

  void intern(const Site& site, const std::vector<SourceFrame>& found, Named& named);
  FrameId intern_unnamed(const Site& site);

  Symbolizer& symbolizer_;
  NameSources sources_;
  bool keeps_addresses_;
  Symbols& symbols_;
  std::map<const Module*, std::unique_ptr<NameSource>> open_sources_;
  std::vector<Named> named_;
  std::vector<FrameId> frames_;
};

}  // namespace stackpipe::perf_data
