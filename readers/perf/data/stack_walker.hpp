#pragma once

#include <tsl/robin_map.h>

#include <utility>

#include "core/text/hash.hpp"
#include "readers/perf/data/file/sample_fields.hpp"
#include "readers/perf/data/processes/module_finder.hpp"
#include "readers/perf/data/processes/processes.hpp"
#include "symbolizer/unwind/unwind_table.hpp"

namespace stackpipe::perf_data {

/// The number that stands for the user part of a call chain, if that comes in a later record.
std::optional<std::uint64_t> deferred_cookie(std::string_view chain);

/// Turns a sample's call chain and stack dump into sites, and gives each distinct site a number.
class StackWalker {
 public:
  StackWalker(Processes& processes, const ModuleFinder& finder, const Limits& limits)
      : processes_(processes), finder_(finder), header_(finder.recording().header), limits_(limits) {}

  /// Appends the sample's sites, innermost first. `user_chain` is the part that came in a later record.
  void walk(const SampleFields& sample, CpuMode mode, Thread& thread,
            std::optional<std::string_view> user_chain, std::vector<SiteId>& sites);

  /// A site that stands for a frame of this name.
  SiteId site_named(std::string name);

  /// The sites that were first seen since the last call, in the order of their ids.
  std::vector<Site> take_new_sites() { return std::exchange(new_sites_, {}); }

  /// Adds the counts of truncated stacks, by cause.
  void tally(Batch& out) const;

 private:
  struct CacheEntry {
    std::uint64_t address = 0;
    std::uint64_t version = 0;
    SiteId site{};
    bool follows_call = false;
  };

  struct Key {
    const Module* module;
    std::uint64_t offset;
    std::uint64_t follows_call;

    friend bool operator==(const Key&, const Key&) = default;
  };

  /// How to unwind from a site to its caller.
  struct Unwinding {
    const Module* module;
    std::uint64_t offset;  ///< A position inside the instruction that ran.
    std::uint64_t mapping_offset;
    bool is_looked_up = false;
    const UnwindRule* rule = nullptr;
    std::optional<UnwindStep> end{};  ///< With neither this nor a rule, the frame pointer is followed.
  };

  SiteId site_at(const AddressSpace& space, std::uint64_t address, bool follows_call = false) {
    CacheEntry& cached = cache_[mix_ids(address, space.version) % cache_size];
    if (cached.address != address || cached.version != space.version || cached.follows_call != follows_call)
      cached = {address, space.version, find_site(space, address, follows_call), follows_call};
    return cached.site;
  }
  SiteId find_site(const AddressSpace& space, std::uint64_t address, bool follows_call);
  SiteId number(const Site& site);
  [[nodiscard]] const AddressSpace& space_for(CpuMode mode, const AddressSpace& user) const;
  // Each returns whether it reached the outermost frame.
  bool walk_chain(std::string_view chain, const Event& event, const AddressSpace& user,
                  std::vector<SiteId>& sites);
  bool unwind(const SampleFields& sample, const Attributes& attributes, const AddressSpace& space,
              std::vector<SiteId>& sites);
  [[nodiscard]] bool is_missing_from_chain(const SampleFields& sample, CpuMode mode,
                                           const Attributes& attributes) const;
  void add_caller_of_leaf(std::uint64_t link_register, const AddressSpace& space, std::vector<SiteId>& sites);
  const Unwinding& unwinding_of(SiteId site, const Architecture& architecture);
  /// The table of a site's module, and the site's address in it.
  std::pair<UnwindTable*, std::optional<std::uint64_t>> place_in_table(const Unwinding& site,
                                                                       const Architecture& architecture);

  static constexpr std::size_t cache_size = 1 << 15;

  Processes& processes_;
  const ModuleFinder& finder_;
  const FileHeader& header_;
  Limits limits_;
  const Module nowhere_{};
  const AddressSpace no_space_{.version = UINT64_MAX};
  std::deque<Module> named_;
  std::optional<SiteId> truncated_;
  std::vector<CacheEntry> cache_ = std::vector<CacheEntry>(cache_size);
  tsl::robin_map<Key, SiteId, Hash> numbers_;
  std::vector<Unwinding> unwindings_;  ///< For each site.
  std::vector<Site> new_sites_;
  std::map<const Module*, UnwindTable> tables_;
  std::optional<std::size_t> user_leaf_;  ///< The index of the innermost user site, if the chain had one.
  std::map<std::size_t, std::uint64_t> at_max_stack_;  ///< How many chains reached each depth limit.
  std::uint64_t dumps_too_small_ = 0;
  std::uint64_t not_unwound_ = 0;
  std::uint64_t of_32_bit_processes_ = 0;
};

}  // namespace stackpipe::perf_data
