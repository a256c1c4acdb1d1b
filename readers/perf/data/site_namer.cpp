#include "readers/perf/data/site_namer.hpp"

#include <fmt/core.h>
#include <tsl/robin_map.h>

#include "core/engine/ordered_workers.hpp"
#include "readers/perf/names.hpp"
#include "symbolizer/missing_names.hpp"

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
  std::size_t taken = 0;
  run_in_order(
      static_cast<unsigned>(std::min<std::size_t>(jobs, lookups.size())), lookups.size() + 1,
      {.take = [&](std::size_t /*worker*/, std::size_t /*slot*/) { return taken++ < lookups.size(); },
       .process =
           [&](std::size_t /*worker*/, std::size_t slot) {
             Lookup& lookup = lookups[slot];
             if (!*lookup.source) *lookup.source = sources_.open(*lookup.module, kernel);
             for (const std::size_t site : lookup.sites)
               lookup.found.push_back((*lookup.source)->frames_at(sites[site]));
           },
       .commit =
           [&](std::size_t slot) {
             const Lookup& lookup = lookups[slot];
             for (std::size_t i = 0; i < lookup.sites.size(); ++i)
               intern(sites[lookup.sites[i]], lookup.found[i], named_[first + lookup.sites[i]]);
             return true;
           }});
}

void SiteNamer::intern(const Site& site, const std::vector<SourceFrame>& found, Named& named) {
  const Module& module = *site.mapping.module;
  named = {.module = &module,
           .first_frame = static_cast<std::uint32_t>(frames_.size()),
           .has_name = !found.empty()};
  if (found.empty()) frames_.push_back(intern_unnamed(site));
  for (const SourceFrame& frame : found) {
    // Names are tidied as those in the text of `perf script` are.
    for (const std::string& name : perf::function_names(frame.name, module.code)) {
      frames_.push_back(symbols_.intern(FrameText{.name = name,
                                                  .module = module.path,
                                                  .file = frame.file,
                                                  .line = frame.line,
                                                  .kind = module.code,
                                                  .inlined = frames_.size() > named.first_frame,
                                                  .start_line = frame.start_line}));
    }
  }
  named.end_frame = static_cast<std::uint32_t>(frames_.size());
}

FrameId SiteNamer::intern_unnamed(const Site& site) {
  const Module& module = *site.mapping.module;
  const std::string name = module.path.empty() ? "[unknown]" : placeholder_name(module.path, 0);
  FrameText frame{.name = name, .module = module.path, .kind = module.code};
  if (keeps_addresses_ && module.kind == Module::Kind::file) {
    frame.unsymbolized = true;
    frame.location = symbols_.intern(Location{site.address - (site.follows_call ? 1 : 0), site.mapping.start,
                                              site.mapping.end, site.mapping.file_offset, module.build_id});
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

void SiteNamer::report(Notes& notes) const {
  std::map<std::pair<std::string, std::string>, std::uint64_t> missing;
  std::map<const Module*, std::pair<std::uint64_t, std::uint64_t>> uses_with_and_without_name;
  for (const Named& named : named_) {
    auto& [with, without] = uses_with_and_without_name[named.module];
    (named.has_name ? with : without) += named.uses;
  }
  std::uint64_t all = 0;
  std::uint64_t unnamed = 0;
  bool has_replaced_file = false;
  std::map<std::string, std::set<std::string>> doubts;
  for (const auto& [module, uses] : uses_with_and_without_name) {
    const NameSource& source = *open_sources_.at(module);
    all += uses.first + uses.second;
    unnamed += uses.second;
    has_replaced_file = has_replaced_file || source.is_replaced();
    const bool is_code = module->kind != Module::Kind::data;
    if (uses.second > 0) missing[{is_code ? module->path : "", source.advice()}] += uses.second;
    if (uses.first > 0 && !source.doubt().empty()) doubts[source.doubt()].insert(module->path);
  }
  for (const auto& [doubt, paths] : doubts) {
    notes.warn(fmt::format("the names in {}{} may be wrong: {}", printable(*paths.begin()),
                           paths.size() > 1 ? " and " + count_of(paths.size() - 1, "other module") : "",
                           doubt));
  }
  std::vector<MissingNames> modules;
  for (const auto& [key, frames] : missing) modules.push_back({key.first, frames, key.second});
  if (modules.empty()) return;
  const std::string text = describe_missing_names(std::move(modules), all, "frames");
  // Nearly every recording has a few.
  unnamed > all / 4 || has_replaced_file ? notes.warn(text) : notes.remark(text);
}

}  // namespace stackpipe::perf_data
