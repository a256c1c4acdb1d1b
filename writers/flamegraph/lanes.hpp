// The first view of a flame chart, for viewers that run no script. It follows the rules of
// viewer/script/time_order.js, which lays out every other view, and a test holds the two to the same result.
#pragma once

#include "writers/viewer/sample_table.hpp"

namespace stackpipe::flamegraph {

/// The samples of one thread that have a value.
struct Lane {
  std::string title;
  Value value{};
  std::vector<const viewer::Row*> rows{};
};

/// A call path in a stretch of time.
struct Span {
  Time from;
  Time to;
  std::uint32_t depth;
  std::optional<std::uint32_t> entry;  ///< Not set for callees that are not drawn one by one.
  Value value;
};

class Lanes {
 public:
  Lanes(const viewer::SampleTable& table, std::size_t metric);

  /// The busiest come first.
  [[nodiscard]] const std::vector<Lane>& all() const { return lanes_; }
  [[nodiscard]] Time duration() const { return duration_; }

  /// A lane's value in each interval of the length `step`.
  [[nodiscard]] std::vector<Value> activity(const Lane& lane, Time step) const;

  /// With a `resolution` of 0, each sample is drawn at its own time. Otherwise each interval of that length
  /// shows the calls that have more than half of its value.
  [[nodiscard]] std::vector<Span> spans(const Lane& lane, Time resolution, std::uint32_t most_rows) const;

 private:
  using Cell = std::map<std::uint32_t, Value>;  ///< The value of each node.

  [[nodiscard]] std::map<Time, Cell> cells(const Lane& lane, Time step) const;
  [[nodiscard]] std::vector<Span> column(const Cell& cell, Time from, Time to, std::uint32_t most_rows) const;

  const viewer::SampleTable& table_;
  std::size_t metric_;
  std::vector<Lane> lanes_;
  std::vector<std::uint32_t> parents_{0};
  std::vector<std::uint32_t> ends_;  ///< A node's subtree is the nodes from it up to its end.
  Time duration_ = 1;
};

/// The largest of 1, 2, 5, 10 and so on that is at most `limit`, or 1.
Time round_step(double limit);

}  // namespace stackpipe::flamegraph
