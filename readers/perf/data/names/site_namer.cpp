#include "readers/perf/data/names/site_namer.hpp"

#include <tsl/robin_map.h>

#include "core/threads/ordered_workers.hpp"
#include "readers/perf/names.hpp"

namespace stackpipe::perf_data {
namespace {

/// The new sites of one module.
struct Lookup {
  const Module* module;
  std::unique_ptr<NameSource>* source;
  std::vector<std::size_t> sites{};
  std::vector<std::vector<SourceFrame>> found{};
};

}  // namespace

void SiteNamer::add(const std::vector<Site>& sites, const Module* kernel, unsigned jobs) {
  std::vector<Lookup> lookups;
  tsl::robin_map<const Module*, std::size_t> places;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const Module* const module = sites[i].mapping.module;
    const auto [place, is_new] = places.try_emplace(module, lookups.size());
    if (is_new) lookups.push_back({module, &open_sources_[module]});
    lookups[place->second].sites.push_back(i);
  }
  if (lookups.empty()) return;
  // The running kernel takes longest to list its symbols, so it starts first.
  std::stable_partition(lookups.begin(), lookups.end(),
                        [&](const Lookup& lookup) { return lookup.module == kernel; });
  const std::size_t first = named_.size();
  named_.resize(first + sites.size());
  run_each(jobs, lookups.size(), [&](std::size_t index) {
    Lookup& lookup = lookups[index];
    if (!*lookup.source) *lookup.source = sources_.open(*lookup.module, kernel);
    for (const std::size_t site : lookup.sites)
      lookup.found.push_back((*lookup.source)->frames_at(sites[site]));
  });
  for (const Lookup& lookup : lookups) {
    for (std::size_t i = 0; i < lookup.sites.size(); ++i)
      intern(sites[lookup.sites[i]], lookup.found[i], named_[first + lookup.sites[i]]);
  }
}

void SiteNamer::intern(const Site& site, const std::vector<SourceFrame>& found, Named& named) {
  const Module& module = *site.mapping.module;
  named = {.module = &module,
           .first_frame = static_cast<std::uint32_t>(frames_.size()),
           .has_name = !found.empty() && !found[0].name.starts_with(ambiguous_prefix)};
  if (found.empty()) frames_.push_back(intern_unnamed(site));
  std::deque<std::string> names;
  std::vector<SourceFrame> functions;
  for (SourceFrame frame : found) {
    // Names are tidied as those in the text of `perf script` are.
    for (std::string& name : named.has_name ? perf::function_names(frame.name, module.code)
                                            : std::vector{std::string(frame.name)}) {
      frame.name = names.emplace_back(std::move(name));
      functions.push_back(frame);
    }
  }
  symbolizer_.intern(functions, {.module = module.path, .kind = module.code}, frames_);
  named.end_frame = static_cast<std::uint32_t>(frames_.size());
}

FrameId SiteNamer::intern_unnamed(const Site& site) {
  const Module& module = *site.mapping.module;
  const std::string name = module.path.empty() ? "[unknown]" : placeholder_name(module.path, 0);
  FrameText frame{.name = name, .module = module.path, .kind = module.code};
  if (keeps_addresses_ && module.kind == Module::Kind::file) {
    frame.unsymbolized = true;
    frame.location =
        symbols_.intern(Location{site.code_address(), site.mapping.start, site.mapping.end,
                                 site.mapping.file_offset, open_sources_.at(&module)->build_id()});
  }
  return symbols_.intern(frame);
}

void SiteNamer::name(std::span<const SiteId> sites, std::vector<FrameId>& frames) {
  frames.clear();
  for (auto site = sites.rbegin(); site != sites.rend(); ++site) {
    Named& named = named_[index_of(*site)];
    ++named.uses;
    for (std::uint32_t frame = named.first_frame; frame < named.end_frame; ++frame)
      frames.push_back(frames_[frame]);
  }
}

void SiteNamer::report(Notes& notes) {
  std::map<const Module*, std::uint64_t> unnamed;
  for (const Named& named : named_) {
    if (named.has_name)
      symbolizer_.count_named(named.uses);
    else
      unnamed[named.module] += named.uses;
  }
  for (const auto& [module, uses] : unnamed) {
    const NameSource& source = *open_sources_.at(module);
    symbolizer_.count_unnamed(module->kind != Module::Kind::data ? module->path : "", source.advice(), uses,
                              source.is_refused());
  }
  for (const auto& [module, source] : open_sources_) {
    if (source->lacks_split_dwarf()) symbolizer_.note_missing_split_dwarf(module->path);
  }
  symbolizer_.report(notes, "frames");
}

}  // namespace stackpipe::perf_data
