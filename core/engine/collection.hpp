#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/engine/report.hpp"
#include "core/model/profile.hpp"
#include "core/store/sample_store.hpp"

namespace stackpipe {

/// All that reading has gathered so far, and how far it has come.
struct Collection {
  Profile profile;
  std::unique_ptr<SampleStore> store;
  Report report;
  std::vector<Value> totals{Value{}};  ///< For each metric.
  std::vector<Value> baseline_totals;  ///< The part of them that is the baseline's.
  std::set<ThreadId> threads;
  std::uint64_t records = 0;
  std::uint64_t stored_bytes = 0;  ///< Of the files that have been read to their end.

  /// The input being read. It has been entered once the report has a row for it.
  struct Position {
    std::size_t input = 0;
    SourceId first_source{};
    std::uint64_t text_bytes = 0;
    std::uint64_t lines = 0;
    std::uint64_t records = 0;       ///< Of the inputs before it.
    std::uint64_t stored_bytes = 0;  ///< About where `text_bytes` is in the file, if that is packed.
  } position;
};

}  // namespace stackpipe
