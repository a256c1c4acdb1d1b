// Estimates stacks from a call graph. Each metric flows down from the roots, and uses up the cost of the
// sites that it passes. The largest parts are split in proportion to the cost that each site has left.
// Smaller parts are sent whole, and split only where they exhaust a site, so each site adds at most one
// stack.

#include "readers/call_graph/apportion.hpp"

#include <algorithm>
#include <queue>
#include <utility>
#include <vector>

#include "core/text/escape.hpp"
#include "readers/call_graph/flow.hpp"
#include "readers/call_graph/stack_sink.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::call_graph {
namespace {

/// Proportional splitting makes at most this many parts of one metric: per site of the graph, and in all.
constexpr std::size_t parts_per_site = 64;
constexpr std::size_t most_parts = 20'000;
/// A part is split only up to the depth `deepest_split`, and goes round a cycle again only if it holds at
/// least 1 / `smallest_round` of the total.
constexpr std::size_t deepest_split = 256;
constexpr Amount smallest_round = 1000;

/// An amount that has entered a function.
struct Part {
  Index function;
  NodeId callers;
  Amount amount;
  Index parent = no_index;  ///< The part that this one was split from in proportion, if any.
  bool is_repeat = false;   ///< True for direct recursion, which is shown one level deep.
};

class Apportioner {
 public:
  Apportioner(const Graph& graph, const Components& components, std::size_t metric, Flow flow,
              StackSink& sink, Allowance& allowance)
      : graph_(graph),
        components_(components),
        metric_(metric),
        left_(std::move(flow)),
        sink_(sink),
        allowance_(allowance),
        entering_(left_.roots),
        on_stack_of_(graph.functions().size(), no_index),
        next_site_(graph.functions().size()),
        next_repeat_(graph.functions().size()) {
    std::vector<Amount> entering_cycle(components.members.size());
    for (Index index = 0; index < graph.sites().size(); ++index) {
      const Site& site = graph.sites()[index];
      stated_.push_back(graph.cost(index, metric));
      if (!site.calls_another()) continue;
      entering_[site.callee] += left_.sites[index];
      if (!components.is_in_cycle(site)) entering_cycle[components.of[site.callee]] += left_.sites[index];
    }
    for (Index function = 0; function < entering_.size(); ++function) {
      total_ += left_.roots[function];
      entering_cycle[components.of[function]] += left_.roots[function];
    }
    for (Index function = 0; function < entering_.size(); ++function) {
      const std::uint64_t stated = metric == 0 ? graph.functions()[function].stated_total : 0;
      outermost_.push_back(std::min({entering_[function], entering_cycle[components.of[function]],
                                     Amount{stated > 0 ? stated : most_cost}}));
    }
  }

  void run() {
    for (Index function = 0; function < left_.roots.size(); ++function) {
      if (left_.roots[function] > 0) fresh_.push_back({function, NodeId::root, left_.roots[function]});
    }
    std::vector<Part> small = split_large_parts();
    cancel_cycles(graph_, left_, allowance_);
    for (const Part& start : small) {
      for (fresh_.push_back(start); !fresh_.empty();) {
        const Part part = fresh_.back();
        fresh_.pop_back();
        send_whole(part);
      }
    }
  }

 private:
  /// Splits parts in proportion, largest first, and returns the parts that were not split, in that order.
  std::vector<Part> split_large_parts() {
    const auto comes_later = [&](Index a, Index b) {
      return std::pair(parts_[a].amount, b) < std::pair(parts_[b].amount, a);
    };
    std::priority_queue<Index, std::vector<Index>, decltype(comes_later)> queue(comes_later);
    std::size_t room = std::min(most_parts, parts_per_site * graph_.sites().size());
    std::vector<Part> small;
    while (true) {
      for (const Part& part : std::exchange(fresh_, {})) {
        parts_.push_back(part);
        queue.push(static_cast<Index>(parts_.size() - 1));
      }
      if (queue.empty()) return small;
      const Index index = queue.top();
      queue.pop();
      const std::size_t before = passes_;
      if (room == 0 || !split(index)) small.push_back(parts_[index]);
      room -= std::min(room, passes_ - before);
    }
  }

  /// Returns false if the part must be sent whole instead.
  bool split(Index index) {
    Part part = parts_[index];
    std::size_t depth = 0;
    for (Index at = part.is_repeat ? parts_[part.parent].parent : part.parent; at != no_index;
         at = parts_[at].parent, ++depth)
      on_stack_of_[parts_[at].function] = index;
    const bool is_outermost = on_stack_of_[part.function] != index;
    if (depth > deepest_split || (!is_outermost && part.amount < total_ / smallest_round)) return false;
    allowance_.spend(graph_.functions()[part.function].sites.size() + depth / 8);
    part.parent = index;
    if (!part.is_repeat) split_off_repeats(part);
    split_into_cycle(part, is_outermost);
    if (is_outermost) split_among(part, [&](const Site& site) { return !components_.is_in_cycle(site); });
    split_among(part, [](const Site&) { return true; });
    return true;
  }

  void split_off_repeats(Part& part) {
    Amount& entering = entering_[part.function];
    const Amount entered = part.amount;
    for (const Index site : graph_.functions()[part.function].sites) {
      if (!graph_.sites()[site].is_direct_recursion()) continue;
      pass(part, site, std::min(part.amount, Shares(left_.sites[site], entering).next(entered)));
    }
    entering -= entered;
  }

  /// Serves first the calls within a cycle to functions that are not yet on the stack, up to their stated
  /// cost. A proportional split would send much out of the cycle at once, and the totals of its functions
  /// would be far too low. An outermost call serves only its share. A nested call serves all that it can,
  /// which keeps parts large.
  void split_into_cycle(Part& part, bool is_outermost) {
    std::vector<Index> sites;
    for (const Index index : graph_.functions()[part.function].sites) {
      const Site& site = graph_.sites()[index];
      if (components_.is_in_cycle(site) && (is_outermost || on_stack_of_[site.callee] != part.parent))
        sites.push_back(index);
    }
    std::ranges::stable_sort(sites, [&](Index a, Index b) { return stated_[a] > stated_[b]; });
    const Amount entered = part.amount;
    const Amount whole = is_outermost ? std::max(outermost_[part.function], entered) : entered;
    for (const Index site : sites) {
      const Amount share =
          std::min({Shares(stated_[site], whole).next(entered), left_.sites[site], part.amount});
      stated_[site] -= share;
      pass(part, site, share);
    }
    if (is_outermost) outermost_[part.function] = whole - entered;
  }

  /// Gives the chosen sites as much of the part as they have room for.
  template <typename IsChosen>
  void split_among(Part& part, IsChosen is_chosen) {
    const auto room_in = [&](Index index) {
      const Site& site = graph_.sites()[index];
      return !site.is_direct_recursion() && is_chosen(site) ? left_.sites[index] : 0;
    };
    const std::vector<Index>& sites = graph_.functions()[part.function].sites;
    Amount room = 0;
    for (const Index site : sites) room += room_in(site);
    Shares shares(std::min(part.amount, room), room);
    for (const Index site : sites) pass(part, site, shares.next(room_in(site)));
  }

  void send_whole(Part part) {
    const std::vector<Index>& sites = graph_.functions()[part.function].sites;
    const auto fill = [&](std::size_t& next, bool wants_repeats) {
      while (part.amount > 0 && next < sites.size()) {
        const Index site = sites[next];
        if (graph_.sites()[site].is_direct_recursion() == wants_repeats && left_.sites[site] > 0) {
          pass(part, site, std::min(part.amount, left_.sites[site]));
        } else {
          ++next;
        }
      }
    };
    if (!part.is_repeat) fill(next_repeat_[part.function], true);
    fill(next_site_[part.function], false);
  }

  /// Moves an amount of a part through a site.
  void pass(Part& part, Index index, Amount amount) {
    if (amount == 0) return;
    const Site& site = graph_.sites()[index];
    if (components_.is_in_cycle(site)) allowance_.spend_in_cycle(2);
    const NodeId stack = sink_.extend(part.callers, index);
    if (site.is_self()) {
      sink_.add_cost(stack, metric_, amount);
    } else {
      fresh_.push_back({site.callee, stack, amount, part.parent, site.is_direct_recursion()});
      if (metric_ == 0) sink_.add_calls(stack, index, amount, left_.sites[index]);
    }
    sink_.note_callers(part.function, part.callers);
    left_.sites[index] -= amount;
    part.amount -= amount;
    ++passes_;
  }

  const Graph& graph_;
  const Components& components_;
  std::size_t metric_;
  Flow left_;
  StackSink& sink_;
  Allowance& allowance_;
  Amount total_ = 0;
  std::vector<Amount> entering_;   ///< For each function, the amount that has yet to enter it.
  std::vector<Amount> outermost_;  ///< The share of `entering_` expected from outermost calls.
  std::vector<Amount> stated_;  ///< For each site in a cycle, how much of its stated cost is not yet served.
  std::vector<Index> on_stack_of_;  ///< For each function, the last split part that had it as a caller.
  std::vector<std::size_t> next_site_;
  std::vector<std::size_t> next_repeat_;
  std::vector<Part> parts_;
  std::vector<Part> fresh_;
  std::size_t passes_ = 0;
};

}  // namespace

void apportion(const Graph& graph, std::span<const Metric> costs, ThreadId thread,
               const std::shared_ptr<CallTree>& tree, Allowance& allowance, Batch& out) {
  const Components components(graph);
  StackSink sink(graph, thread, tree, allowance, out);
  for (std::size_t metric = 0; metric < costs.size(); ++metric) {
    allowance.start_metric();
    Flow flow = balanced_flow(graph, components, metric, allowance);
    if (flow.lowered_pairs > 0)
      out.tally({counter("call_graph.lowered"), printable(costs[metric].name)}, flow.lowered_pairs);
    Apportioner(graph, components, metric, std::move(flow), sink, allowance).run();
  }
  sink.finish();
}

Contents contents_of(const std::string& format, const std::string& input, const std::vector<Metric>& costs) {
  Contents contents{
      .format = format,
      .sources = {{.name = input, .event = {.counting = Counting::records}, .has_estimated_stacks = true}},
      .default_metric = 1};
  contents.metrics.insert(contents.metrics.end(), costs.begin(), costs.end());
  contents.metrics.push_back(Metric::calls());
  return contents;
}

}  // namespace stackpipe::call_graph
