#include "readers/fields/table_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::fields {
namespace {

bool is_entry_point(std::string_view name) {
  constexpr std::array names{"main",  "_start", "__libc_start_main", "start_thread",
                             "clone", "clone3", "<module>",          "runtime.goexit"};
  name = trim(name.substr(0, name.find('(')));
  return std::ranges::count(names, name) > 0 || name.ends_with(".main") || name.ends_with("Thread.run");
}

double amount_of(const Row& row, const Mapping& mapping) {
  const std::string_view text =
      row[(mapping.weights.empty() ? mapping.count.value() : mapping.weights[0]).place];
  return std::max(0.0, read_number(text).under(mapping.decimal_mark).value_or(Decimal{}).to_double());
}

}  // namespace

bool starts_with_leaf(const Layout& layout, const std::vector<Row>& rows, const OpenRequest& request) {
  if (request.options.is_given("leaf_first") || layout.mapping.stack.size() > 1) return layout.is_leaf_first;
  const Field& column = layout.mapping.stack[0];
  std::set<std::string_view> firsts;
  std::set<std::string_view> lasts;
  for (const Row& row : rows) {
    std::vector<std::string_view> names;
    for_each_frame(row[column.place], layout.separator,
                   [&](std::string_view name) { names.push_back(name); });
    if (names.size() < 2) continue;
    firsts.insert(names.front());
    lasts.insert(names.back());
  }
  if (firsts.empty() || std::ranges::any_of(firsts, is_entry_point)) return false;
  const std::string name = to_lower(column.name);
  const bool is_trace = name.ends_with("trace");
  if (std::ranges::all_of(lasts, is_entry_point) && (is_trace || firsts.size() > lasts.size())) return true;
  // A program has fewer entry points than functions that run.
  if (is_trace && firsts.size() == lasts.size())
    request.fail(
        fmt::format("the stacks in {} may start with the running function or with the outermost; set the "
                    "option leaf_first to true or false",
                    in_quotes(column.name)));
  return is_trace && firsts.size() > lasts.size();
}

std::set<std::string, std::less<>> names_of_totals(const Layout& layout, const std::vector<Row>& rows,
                                                   const OpenRequest& request) {
  const Mapping& mapping = layout.mapping;
  std::set<std::string, std::less<>> names{"Total", "Total:",      "Totals",
                                           "TOTAL", "Grand Total", "Grand total"};
  // These may be a function, or an empty stack, so only their amount shows them to be totals.
  const std::set<std::string, std::less<>> doubtful{"total", "sum", "Sum", ""};
  if (request.options.is_given("total_rows"))
    return request.options.flag("total_rows") ? names : decltype(names){};
  if (!mapping.count && mapping.weights.empty()) return {};
  if (!request.head.is_whole_input()) return names;

  std::array<double, 3> sums{};  // Of the stacks, the totals and the doubtful rows.
  std::string_view total;
  std::size_t stacks = 0;
  for (const Row& row : rows) {
    const std::string_view stack = row[mapping.stack[0].place];
    const std::size_t kind = names.contains(stack) ? 1 : doubtful.contains(stack) ? 2 : 0;
    sums.at(kind) += amount_of(row, mapping);
    if (kind == 0) ++stacks;
    if (kind == 1) total = stack;
  }
  // A spreadsheet rounds what it shows.
  if (!total.empty() && std::abs(sums[0] + sums[2] - sums[1]) > sums[1] / 100)
    request.fail(
        fmt::format("the row {} is not the sum of the others, so it may be a stack; set the option "
                    "total_rows to true or false",
                    in_quotes(total)));
  if (total.empty() && stacks > 1 && !mapping.time && mapping.stack.size() == 1 &&
      std::abs(sums[0] - sums[2]) < sums[0] * 1e-9)
    return doubtful;
  return names;
}

}  // namespace stackpipe::fields
