#pragma once

#include <vector>

#include "readers/perf/data/processes/modules.hpp"

namespace stackpipe::perf_data {

/// Samples whose stacks are sites, which have yet to be named.
struct SampleChunk {
  struct Amount {
    std::size_t metric = 0;  ///< 0 if there is none.
    std::uint64_t value = 0;
  };

  struct Entry {
    Record record;
    std::uint32_t first_site;
    std::uint32_t end_site;
    bool is_counted;  ///< False for a wait among the samples of another event.
    Amount amount;
    Amount second_amount{};
  };

  std::vector<Entry> entries;
  std::vector<SiteId> sites;
  std::vector<Site> new_sites;
  const Module* kernel = nullptr;
};

}  // namespace stackpipe::perf_data
