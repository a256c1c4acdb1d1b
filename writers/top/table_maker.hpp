#pragma once

#include <fmt/core.h>

#include "writers/top/cells.hpp"
#include "writers/top/report.hpp"

namespace stackpipe::top {

/// Picks the rows and fills in the columns. `costs.cpp` has the columns for one profile, and `changes.cpp`
/// those for a comparison.
class TableMaker {
 public:
  TableMaker(const FunctionTotals& totals, const WriterContext& context);

  Ranking make();

 private:
  using Test = std::function<bool(const Function&)>;

  static std::string interval(std::pair<double, double> edges, double scale) {
    return fmt::format("[{:.9g},{:.9g}]", edges.first * scale, edges.second * scale);
  }
  static Value magnitude(Value value) { return value < Value{} ? Value{} - value : value; }
  static Value per_call(const Figures& figures);
  static std::string quoted_name(const Function& f);
  static bool is_code(const Function& f);

  [[nodiscard]] Value rank(const Function& function, std::string_view sort) const;
  /// The `limit` wanted functions that rank highest, in order. A limit of 0 means all.
  [[nodiscard]] std::vector<const Function*> worst(std::size_t limit, std::string_view sort,
                                                   const Test& is_wanted) const;

  template <typename MakeCell>
  void add(const std::string& key, const std::string& heading, MakeCell make_cell) {
    Column& column = table_.columns.emplace_back(Column{key, heading});
    for (const Function* function : rows_) column.cells.push_back(make_cell(*function));
  }

  template <typename MakeCell>
  void add_names(const std::string& key, const std::string& heading, MakeCell make_cell) {
    add(key, heading, make_cell);
    table_.columns.back().is_name = true;
  }

  void add_places();
  void add_calls();
  [[nodiscard]] Cell amount(Value value) const { return format_.amount(value); }
  [[nodiscard]] Cell mean_calls(const Figures& figures, bool of_baseline) const;
  [[nodiscard]] Amount mean_whole(bool of_baseline) const;
  [[nodiscard]] std::string describe_whole(const Amount& whole) const;

  void add_costs();
  void advise_on_costs();
  [[nodiscard]] std::pair<double, double> self_interval(const Function& f) const;
  [[nodiscard]] std::pair<double, double> sample_interval(const Function& f) const;

  void add_changes();
  void add_run_noise();
  void advise_on_changes();
  [[nodiscard]] Cell change(Value from, Value to) const;

  [[nodiscard]] bool is_significant(const Function& f) const;
  [[nodiscard]] std::string noise_in_words() const;

  const FunctionTotals& totals_;
  const Runs& runs_;
  const WriterContext& context_;
  Runs::Weights weights_;
  Noise noise_ = totals_.noise();
  std::string unit_;
  AmountFormat spell_;
  CellFormat format_;
  std::string sort_;
  bool is_sampled_;
  bool has_calls_;
  double all_squares_ = 0;
  std::vector<const Function*> rows_;
  Table table_;
};

}  // namespace stackpipe::top
