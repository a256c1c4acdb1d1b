#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/metric.hpp"
#include "core/model/prefix_tree.hpp"
#include "core/model/sample.hpp"
#include "core/model/source.hpp"
#include "core/model/symbols.hpp"

namespace stackpipe {

/// The tables that the ids in samples refer to. They grow with the profiled program, not with the length of
/// the run.
struct ProfileTables {
  explicit ProfileTables(const Limits& limits = {})
      : limits(limits), symbols(limits), stacks(limits.stacks) {}

  Limits limits;
  Symbols symbols;
  PrefixTree<StackId, FrameId> stacks;
  std::vector<Source> sources;
  std::vector<Metric> metrics{Metric::samples()};
  std::size_t default_metric = 0;
  [[nodiscard]] bool has_baseline() const;
  [[nodiscard]] bool is_call_log() const;  ///< Every source is a call log.
  [[nodiscard]] bool has_calls() const;    ///< Every source is a call log that was not made from samples.
  [[nodiscard]] bool is_incomplete() const;
  [[nodiscard]] bool has_estimated_stacks() const;  ///< Some source is a call graph.
  [[nodiscard]] Time earliest() const;

  /// The index of `Metric::calls`, if a call graph added that metric.
  [[nodiscard]] std::optional<std::size_t> calls_metric() const;

  [[nodiscard]] const Source& source_of(ThreadId thread) const {
    return sources[index_of(symbols.thread(thread).source)];
  }

  /// Whether a source counts toward a metric. Only the default metric's event counts toward `samples`.
  [[nodiscard]] bool measures(const Source& source, std::size_t metric) const;
  [[nodiscard]] std::vector<Source> sources_of(std::size_t metric) const;

  /// The least trustworthy counting among the sources of a metric.
  [[nodiscard]] Counting counting_of(std::size_t metric) const;

  /// The word after an amount of a metric. For `samples` it tells how far the count can be trusted.
  [[nodiscard]] std::string unit_of(std::size_t metric) const;

  /// How many outer frames two stacks share. Only names count: a function is one frame on any of its lines.
  [[nodiscard]] std::uint32_t shared_depth(StackId a, StackId b) const;
};

}  // namespace stackpipe
