#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/limits.hpp"
#include "core/model/symbols.hpp"
#include "core/text/hash.hpp"

namespace stackpipe::call_graph {

/// The index of a function or a site in its graph. Both are numbered in the order of the input.
using Index = std::uint32_t;
inline constexpr Index no_index = UINT32_MAX;

/// The most that the costs of one metric may add up to, so that the product of two amounts fits 128 bits.
inline constexpr std::uint64_t most_cost = std::uint64_t{1} << 62;

struct Function {
  FrameText text;
  FrameId frame;
  std::vector<Index> sites{};
  std::uint64_t outside_calls = 0;  ///< The number of calls whose caller was not recorded.
  std::uint64_t stated_total = 0;   ///< The first metric's total, with recursion counted once; 0 if unknown.
};

/// Where a function's cost goes: to one of its own lines, or from that line into a callee.
struct Site {
  Index function;
  Index callee;  ///< `no_index` for self cost.
  FrameId frame;
  std::uint64_t calls = 0;

  [[nodiscard]] bool is_self() const { return callee == no_index; }
  [[nodiscard]] bool is_direct_recursion() const { return callee == function; }
  [[nodiscard]] bool calls_another() const { return !is_self() && !is_direct_recursion(); }
};

/// Counts the memory and the work that the graphs of one input have used. Its methods throw a LimitError.
class Allowance {
 public:
  explicit Allowance(const Limits& limits) : limits_(limits) {}

  void hold(std::uint64_t bytes) { limits_.whole_mib.check_bytes(bytes_ += bytes); }
  /// A step is about as much work as adding a call path, and so has the same limit.
  void spend(std::uint64_t steps) { limits_.stacks.check(steps_ += steps); }
  /// The work in a cycle can grow with the square of its size, so it has a tighter limit, for each metric.
  void spend_in_cycle(std::uint64_t steps) { limits_.cycle_steps.check(cycle_steps_ += steps); }
  void start_metric() { cycle_steps_ = 0; }
  [[nodiscard]] const Limits& limits() const { return limits_; }

 private:
  Limits limits_;
  std::uint64_t bytes_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t cycle_steps_ = 0;
};

/// The functions of one thread, with their self costs and the calls between them.
class Graph {
 public:
  Graph(Symbols& symbols, std::size_t metrics, Allowance& allowance);

  /// Finds or adds a function. The strings in `text` must outlive the graph.
  Index function_for(const FrameText& text);

  /// Adds calls, and a cost for each metric, to a site. Returns false if a sum would exceed `most_cost`.
  [[nodiscard]] bool add(Index function, std::uint32_t line, Index callee, std::uint64_t calls,
                         std::span<const std::uint64_t> costs);

  /// Changes the callee of each call to `replacement(callee)`.
  void redirect_calls(const std::function<Index(Index)>& replacement);

  [[nodiscard]] Function& function(Index index) { return functions_[index]; }
  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  [[nodiscard]] const std::vector<Site>& sites() const { return sites_; }
  [[nodiscard]] std::size_t metric_count() const { return sums_.size(); }
  [[nodiscard]] std::uint64_t cost(Index site, std::size_t metric) const {
    return costs_[site * metric_count() + metric];
  }

  /// Returns a function's leaf frame for when no line is meant. It reuses a site's frame if there is one.
  [[nodiscard]] FrameId any_frame(Index function) const;

  /// True if costs were rounded separately, so a function's costs may not match what its callers state.
  bool has_rounded_costs = false;

  /// Set for a sampler's graph, which has one metric, samples, and no calls. It holds what one sample adds to
  /// each metric of the input.
  std::vector<std::uint64_t> sample_values;

 private:
  struct SiteKey {
    Index function;
    Index callee;
    std::uint32_t line;

    friend bool operator==(const SiteKey&, const SiteKey&) = default;
  };

  FrameId intern(const FrameText& text);

  Symbols& symbols_;
  Allowance& allowance_;
  std::vector<Function> functions_;
  std::vector<Site> sites_;
  std::vector<std::uint64_t> costs_;
  std::vector<std::uint64_t> sums_;
  std::uint64_t calls_ = 0;
  tsl::robin_map<FrameId, Index, Hash> function_places_;
  tsl::robin_map<SiteKey, Index, Hash> site_places_;
};

/// The strongly connected components of a graph: each is one function, or all those of a cycle.
struct Components {
  explicit Components(const Graph& graph);

  /// Whether a site calls another function of its own cycle.
  [[nodiscard]] bool is_in_cycle(const Site& site) const {
    return site.calls_another() && of[site.callee] == of[site.function];
  }

  std::vector<std::vector<Index>> members;  ///< Callees come before their callers.
  std::vector<Index> of;                    ///< For each function, its index in `members`.
};

/// Estimates the costs of calls that have only counts, so that they fit each function's `stated_total`. The
/// graph must have one metric. Returns false if the costs would add up to more than `most_cost`.
[[nodiscard]] bool estimate_call_costs(Graph& graph, Allowance& allowance);

}  // namespace stackpipe::call_graph
