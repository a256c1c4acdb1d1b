#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/model/profile_tables.hpp"
#include "core/report/report.hpp"
#include "core/store/sample_store.hpp"

namespace stackpipe {

/// All that reading has gathered so far, and how far it has come.
struct Collection {
  explicit Collection(const Limits& limits) : profile(limits) {}

  ProfileTables profile;
  std::unique_ptr<SampleStore> store;
  Report report;
  std::vector<Value> totals{Value{}};  ///< For each metric.
  std::vector<Value> baseline_totals;  ///< The part of them that is the baseline's.
  /// The samples of events that lack the default metric, by their first metric. They are not in `totals[0]`.
  std::vector<Value> other_event_samples;
  std::uint64_t records = 0;
  std::uint64_t stored_bytes = 0;  ///< Of the files that have been read to their end.

  /// The input being read.
  struct Position {
    std::size_t input = 0;
    bool is_entered = false;          ///< It has the last of the report's rows, and its sources.
    std::vector<SourceId> sources{};  ///< What each of its own became.
    std::uint64_t text_bytes = 0;
    std::uint64_t lines = 0;
    std::uint64_t stored_bytes = 0;  ///< About where `text_bytes` is in the file, if that is compressed.
  } position;
};

}  // namespace stackpipe
