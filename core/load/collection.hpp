#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/model/profile_tables.hpp"
#include "core/report/report.hpp"
#include "core/store/sample_store.hpp"

namespace stackpipe {

/// The metrics by which some inputs are added to the others. Both are indexes of the profile's metrics.
struct Weighing {
  std::size_t default_metric = 0;
  std::size_t main_metric = 0;  ///< See `main_metric`.
  std::string event{};          ///< The name of the default metric's event.
  std::string input{};          ///< The first such input, safe to print.
};

/// All that reading has gathered so far, and how far it has come.
struct Collection {
  explicit Collection(const Limits& limits) : profile(limits) {}

  ProfileTables profile;
  std::unique_ptr<SampleStore> store;
  Report report;
  std::vector<Weighing> weighings;
  std::vector<Value> totals{Value{}};  ///< The total of each metric.
  std::vector<Value> baseline_totals;  ///< The baseline's part of `totals`.
  /// The samples of events that lack the default metric, by their first metric. They are not in `totals[0]`.
  std::vector<Value> other_event_samples;
  std::uint64_t records = 0;
  std::uint64_t stored_bytes = 0;  ///< The size of the files that have been read to their end.

  /// The input being read.
  struct Position {
    std::size_t input = 0;
    bool is_entered = false;          ///< The input is admitted: it has `sources` and the report's last row.
    std::vector<SourceId> sources{};  ///< The merged id of each source of this input.
    std::uint64_t text_bytes = 0;
    std::uint64_t lines = 0;
    std::uint64_t stored_bytes = 0;  ///< The approximate file offset of `text_bytes`, if it is compressed.
  } position;
};

}  // namespace stackpipe
