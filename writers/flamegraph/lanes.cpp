#include "writers/flamegraph/lanes.hpp"

#include <fmt/format.h>

#include "filters/shared/cutting.hpp"

namespace stackpipe::flamegraph {
namespace {

using viewer::Row;

std::string title_of(const viewer::Context& thread, const std::set<std::string_view>& names) {
  std::string title = fmt::format("{}{}{}", thread.input, thread.input.empty() ? "" : ": ",
                                  names.empty() ? "thread" : fmt::to_string(fmt::join(names, ", ")));
  if (thread.tid == unknown_id)
    return thread.pid == unknown_id ? title : fmt::format("{} (pid {})", title, thread.pid);
  const bool shows_pid = thread.pid != unknown_id && thread.pid != thread.tid;
  return fmt::format("{} ({}{})", title, shows_pid ? std::to_string(thread.pid) + '/' : "", thread.tid);
}

}  // namespace

Time round_step(double limit) {
  Time power = 1;
  while (static_cast<double>(power) * 10 <= limit) power *= 10;
  const double rest = limit / static_cast<double>(power);
  return power * (rest >= 5 ? 5 : rest >= 2 ? 2 : 1);
}

Lanes::Lanes(const viewer::SampleTable& table, std::size_t metric) : table_(table), metric_(metric) {
  std::vector<std::uint32_t> path{0};
  ends_.assign(table.tree.depths.size() + 1, static_cast<std::uint32_t>(table.tree.depths.size() + 1));
  for (const std::uint32_t depth : table.tree.depths) {
    const auto node = static_cast<std::uint32_t>(parents_.size());
    for (; path.size() > depth; path.pop_back()) ends_[path.back()] = node;
    parents_.push_back(path.back());
    path.push_back(node);
  }

  // The contexts of one thread are neighbours. Without a tid, the name tells threads apart.
  const auto thread_of = [](const viewer::Context& context) {
    return std::tuple(std::string_view(context.input), context.pid, context.tid,
                      context.tid == unknown_id ? context.thread : "");
  };
  std::vector<std::size_t> lane_of;
  std::set<std::string_view> names;
  for (const viewer::Context& context : table.contexts) {
    if (lane_of.empty() || thread_of(context) != thread_of(table.contexts[lane_of.size() - 1])) {
      lanes_.emplace_back();
      names.clear();
    }
    if (!context.thread.empty()) names.insert(context.thread);
    lanes_.back().title = title_of(context, names);
    lane_of.push_back(lanes_.size() - 1);
  }
  for (const Row& row : table.rows.rows) {
    duration_ = std::max(
        duration_, row.time + (row.kind == Row::Kind::slice ? table.slice_length
                                                            : std::max<Time>({1, row.reach, row.length})));
    if (table.rows.values_of(row)[metric].is_zero()) continue;
    Lane& lane = lanes_[lane_of[row.context]];
    lane.value += table.rows.values_of(row)[metric];
    lane.rows.push_back(&row);
  }
  std::erase_if(lanes_, [](const Lane& lane) { return lane.rows.empty(); });
  std::ranges::stable_sort(lanes_, std::greater<>(), &Lane::value);
}

/// Rows are cut as the filter `time_range` cuts them.
std::map<Time, Lanes::Cell> Lanes::cells(const Lane& lane, Time step) const {
  std::map<Time, Cell> cells;
  for (const Row* row : lane.rows) {
    const auto value_before = [&](Time time) {
      if (row->length == 0) return time > row->time ? table_.rows.values_of(*row)[metric_] : Value{};
      return portion(table_.rows.values_of(*row)[metric_],
                     cut_position(time - row->time, row->length, row->kind == Row::Kind::stretch,
                                  table_.rows.values_of(*row)[0]),
                     row->length);
    };
    for (Time start = row->time / step * step; start < row->time + std::max<Time>(1, row->length);
         start += step) {
      if (const Value value = value_before(start + step) - value_before(start); !value.is_zero())
        cells[start][index_of(row->node)] += value;
    }
  }
  return cells;
}

std::vector<Value> Lanes::activity(const Lane& lane, Time step) const {
  std::vector<Value> values((duration_ - 1) / step + 1);
  for (const auto& [start, cell] : cells(lane, step)) {
    for (const auto& [node, value] : cell) values[start / step] += value;
  }
  return values;
}

/// Returns a span for each depth of one interval.
std::vector<Span> Lanes::column(const Cell& cell, Time from, Time to, std::uint32_t most_rows) const {
  std::vector<std::uint32_t> nodes;
  std::vector<Value> sums{Value{}};
  for (const auto& [node, value] : cell) {
    nodes.push_back(node);
    sums.push_back(sums.back() + value);
  }
  const auto value_between = [&](std::uint32_t first, std::uint32_t end) {
    return sums[std::ranges::lower_bound(nodes, end) - nodes.begin()] -
           sums[std::ranges::lower_bound(nodes, first) - nodes.begin()];
  };
  const auto is_most_of = [](Value part, Value whole) { return part > whole - part; };
  // In preorder, a subtree that has more than half of the value contains the median.
  const auto past_median =
      std::ranges::find_if(sums, [&](Value sum) { return is_most_of(sum, sums.back()); });
  std::uint32_t deepest = nodes[past_median - sums.begin() - 1];
  while (deepest != 0 && (table_.tree.depths[deepest - 1] >= most_rows ||
                          !is_most_of(value_between(deepest, ends_[deepest]), sums.back())))
    deepest = parents_[deepest];

  std::vector<Span> spans;
  const Value in_callees = value_between(deepest + 1, ends_[deepest]);
  if (is_most_of(in_callees, value_between(deepest, ends_[deepest])))
    spans.push_back({from, to, deepest == 0 ? 0 : table_.tree.depths[deepest - 1], std::nullopt, in_callees});
  for (std::uint32_t node = deepest; node != 0; node = parents_[node])
    spans.push_back({from, to, table_.tree.depths[node - 1] - 1, table_.tree.entry_numbers[node - 1],
                     value_between(node, ends_[node])});
  std::ranges::reverse(spans);
  return spans;
}

std::vector<Span> Lanes::spans(const Lane& lane, Time resolution, std::uint32_t most_rows) const {
  std::vector<Span> spans;
  std::vector<std::size_t> open;
  const auto add = [&](const Cell& cell, Time from, Time to) {
    const std::vector<Span> own = column(cell, from, to, most_rows);
    std::size_t depth = 0;
    for (; depth < std::min(open.size(), own.size()); ++depth) {
      Span& span = spans[open[depth]];
      if (span.to < from || span.entry != own[depth].entry) break;
      span.to = std::max(span.to, to);
      span.value += own[depth].value;
    }
    for (open.resize(depth); depth < own.size(); ++depth) {
      open.push_back(spans.size());
      spans.push_back(own[depth]);
    }
  };
  if (resolution > 0) {
    for (const auto& [start, cell] : cells(lane, resolution))
      add(cell, start, std::min(start + resolution, duration_));
  } else {
    for (const Row* row : lane.rows)
      add({{index_of(row->node), table_.rows.values_of(*row)[metric_]}}, row->time,
          row->time + std::max<Time>(1, row->reach));
  }
  return spans;
}

}  // namespace stackpipe::flamegraph
