#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {
namespace {

/// The approximate memory for one function or site, including its table entries and working arrays.
constexpr std::uint64_t bytes_of_entry = 256;

bool add_within_bound(std::uint64_t& sum, std::uint64_t amount) {
  if (amount > most_cost - sum) return false;
  sum += amount;
  return true;
}

}  // namespace

Graph::Graph(Symbols& symbols, std::size_t metrics, Allowance& allowance)
    : symbols_(symbols), allowance_(allowance), sums_(metrics) {
  allowance_.hold(sizeof(Graph) + metrics * sizeof(std::uint64_t));
}

/// Long names count against the allowance, as a few bytes of input can refer to one any number of times.
FrameId Graph::intern(const FrameText& text) {
  allowance_.spend((text.name.size() + text.file.size() + text.module.size()) / 512);
  return symbols_.intern(text);
}

Index Graph::function_for(const FrameText& text) {
  const FrameId frame = intern(text);
  const auto [place, is_new] = function_places_.try_emplace(frame, static_cast<Index>(functions_.size()));
  if (is_new) {
    allowance_.hold(bytes_of_entry);
    functions_.push_back({text, frame});
  }
  return place->second;
}

bool Graph::add(Index function, std::uint32_t line, Index callee, std::uint64_t calls,
                std::span<const std::uint64_t> costs) {
  const auto [place, is_new] =
      site_places_.try_emplace({function, callee, line}, static_cast<Index>(sites_.size()));
  const Index site = place->second;
  if (is_new) {
    allowance_.hold(bytes_of_entry + metric_count() * sizeof(std::uint64_t));
    FrameText text = functions_[function].text;
    text.line = line;
    sites_.push_back({function, callee, intern(text)});
    functions_[function].sites.push_back(site);
    costs_.resize(costs_.size() + metric_count());
  }
  if (!add_within_bound(calls_, calls)) return false;
  sites_[site].calls += calls;
  for (std::size_t metric = 0; metric < costs.size(); ++metric) {
    if (!add_within_bound(sums_[metric], costs[metric])) return false;
    costs_[site * metric_count() + metric] += costs[metric];
  }
  return true;
}

void Graph::redirect_calls(const std::function<Index(Index)>& replacement) {
  for (Site& site : sites_) {
    if (!site.is_self()) site.callee = replacement(site.callee);
  }
}

FrameId Graph::any_frame(Index function) const {
  const std::vector<Index>& own = functions_[function].sites;
  return own.empty() ? functions_[function].frame : sites_[own.front()].frame;
}

}  // namespace stackpipe::call_graph
