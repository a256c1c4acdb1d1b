#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "readers/fields/table.hpp"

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
  bool has_middle = false;
  for (const Row& row : rows) {
    std::vector<std::string_view> names;
    for_each_frame(row[column.place], layout.separator,
                   [&](std::string_view name) { names.push_back(name); });
    if (names.size() < 2) continue;
    firsts.insert(names.front());
    lasts.insert(names.back());
    has_middle = has_middle || names.size() > 2;
  }
  if (firsts.empty() || std::ranges::any_of(firsts, is_entry_point)) return false;
  const std::string name = to_lower(column.name);
  const bool is_trace = name.ends_with("trace");
  if (std::ranges::all_of(lasts, is_entry_point) && (is_trace || has_middle || firsts.size() > lasts.size()))
    return true;
  // A program has fewer entry points than functions that run.
  if (is_trace && firsts.size() == lasts.size())
    request.fail(
        fmt::format("the stacks in {} may start with the running function or with the outermost; set the "
                    "option leaf_first to true or false",
                    in_quotes(column.name)));
  return is_trace && firsts.size() > lasts.size();
}

Names names_of_totals(const Layout& layout, const std::vector<Row>& rows, const OpenRequest& request) {
  const Mapping& mapping = layout.mapping;
  const bool is_given = request.options.is_given("total_rows");
  if ((is_given && !request.options.flag("total_rows")) || (!is_given && !mapping.has_amounts())) return {};
  Names names{"Total", "Total:", "Totals", "TOTAL", "Grand Total", "Grand total", "Subtotal"};
  if (!request.head.is_whole_input() || !mapping.has_amounts()) return names;

  double of_stacks = 0;
  double of_totals = 0;
  std::string_view total;
  std::vector<const Row*> stacks;
  const auto stack_in = [&](const Row* row) { return label_of(*row, mapping); };
  for (const Row& row : rows) {
    if (stack_in(&row) == "Subtotal") continue;
    const bool is_total = names.contains(stack_in(&row));
    (is_total ? of_totals : of_stacks) += amount_of(row, mapping);
    is_total ? void(total = stack_in(&row)) : stacks.push_back(&row);
  }
  // A spreadsheet rounds what it shows.
  if (!total.empty() && !is_given && std::abs(of_stacks - of_totals) > of_totals / 100)
    request.fail(
        fmt::format("the row {} is not the sum of the others, so it may be a stack; set the option "
                    "total_rows to true or false",
                    in_quotes(total)));

  // A total row with any other name can be recognized only by its amount and by being last.
  if (!total.empty() || stacks.size() < 3 || mapping.stack.size() > 1 ||
      (mapping.time && !(*stacks.back())[mapping.time->place].empty()))
    return names;
  const std::string_view last = stack_in(stacks.back());
  if (contains(last, layout.separator) ||
      std::abs(of_stacks - 2 * amount_of(*stacks.back(), mapping)) >= of_stacks * 1e-9)
    return names;
  if (is_given || last.empty() || to_lower(last).starts_with("total") || to_lower(last) == "sum") {
    names.emplace(last);
  } else if (std::all_of(stacks.begin(), stacks.end() - 1,
                         [&](const Row* row) { return contains(stack_in(row), layout.separator); })) {
    request.fail(
        fmt::format("the row {} is the sum of the others, so it may be their total; set the option "
                    "total_rows to true or false",
                    in_quotes(last)));
  }
  return names;
}

}  // namespace stackpipe::fields
