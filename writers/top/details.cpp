#include <array>

#include "writers/top/report.hpp"

namespace stackpipe::top {
namespace {

std::string title_of(const Function& function) {
  const std::string place = function.name.place();
  return fmt::format("{}{}{}", function.name.name, place.empty() ? "" : " (" + place + ')',
                     function.thread().empty() ? "" : fmt::format(" in {}", function.thread()));
}

struct Neighbour {
  FunctionName name;
  Value total;
  Value before;
  Value calls;
};

std::vector<Neighbour> largest_first(const std::map<FunctionId, Part>& parts, const FunctionNames& names,
                                     Runs::Weights weights) {
  std::vector<Neighbour> all;
  for (const auto& [id, part] : parts) {
    if (!part.total.is_zero() || !part.total_before.is_zero() || part.calls > 0 || part.is_logged)
      all.push_back({names[id], weights.of_now(part.total), weights.of_before(part.total_before),
                     weights.of_now(Value::whole(part.calls))});
  }
  std::ranges::sort(all, [](const Neighbour& a, const Neighbour& b) {
    return std::tie(b.total, b.before, a.name) < std::tie(a.total, a.before, b.name);
  });
  return all;
}

Json neighbour_json(const Neighbour& each, bool compares, bool has_calls) {
  return Json::object({{"name", each.name.name},
                       {"file", Json(each.name.file).only_if(!each.name.file.empty())},
                       {"total", Json::verbatim(each.total.to_string())},
                       {"total_before", Json::verbatim(each.before.to_string()).only_if(compares)},
                       {"calls", Json::verbatim(each.calls.to_string()).only_if(has_calls)}},
                      Json::spaced);
}

std::vector<std::string> listing_advice(const Function& function, bool has_source) {
  const std::map<std::uint32_t, Part>& costs = function.details()->lines;
  std::vector<std::string> advice;
  if (function.name.line != 0 && costs.size() == 1 && costs.contains(function.name.line))
    advice.emplace_back(
        "All cost is on the function's first line. Some profiles, such as V8's, give no other.");
  if (!has_source && !function.name.file.empty())
    advice.emplace_back("The source was not found; source_path says where it is.");
  return advice;
}

}  // namespace

void add_neighbours(const std::vector<const Function*>& rows, const FunctionTotals& totals,
                    const CellFormat& format, std::optional<Runs::Weights> weights, Table& table) {
  const FunctionNames& names = totals.names();
  const bool has_calls = totals.has_counted_calls();
  const Namesakes namesakes(names);
  std::array<Column, 2> lists{{{"callers", ""}, {"callees", ""}}};
  for (const Function* function : rows) {
    Table part{.columns = {{"", "function", true},
                           {"", weights ? "before" : ""},
                           {"", "total"},
                           {"", "total %"},
                           {"", has_calls ? "calls" : ""},
                           {"", "is a"}},
               .title = "Callers and callees of " + title_of(*function)};
    for (Column& list : lists) {
      const bool is_callers = list.key == "callers";
      Json::Items items;
      for (const Neighbour& each :
           largest_first(is_callers ? function->details()->callers : function->details()->callees, names,
                         weights.value_or(Runs::Weights{}))) {
        items.push_back(neighbour_json(each, weights.has_value(), has_calls));
        part.add_row({namesakes.cell_for(each.name),
                      format.amount(each.before),
                      format.amount(each.total),
                      format.share(each.total),
                      {group_thousands(each.calls.to_string()), ""},
                      {is_callers ? "caller" : "callee", ""}});
      }
      list.cells.push_back({"", Json::array(items, Json::spaced).text()});
    }
    table.details.push_back(std::move(part));
  }
  table.columns.insert(table.columns.end(), lists.begin(), lists.end());
}

void add_listings(const std::vector<const Function*>& rows, SourceFiles& sources, const CellFormat& format,
                  Table& table) {
  Column& list = table.columns.emplace_back(Column{"lines", ""});
  for (const Function* function : rows) {
    const std::map<std::uint32_t, Part>& costs = function->details()->lines;
    const std::vector<std::string>& source = sources.lines_of(function->name.file);
    std::set<std::uint32_t> with_cost;
    for (const auto& [line, cost] : costs) with_cost.insert(line);
    Table part{.columns = {{"", "source", true}, {"", "self"}, {"", "total"}, {"", "line"}},
               .title = "Lines of " + title_of(*function),
               .is_listing = true};
    const bool has_unknown_line = with_cost.erase(0) > 0;
    std::vector<std::uint32_t> lines = lines_to_show(with_cost, function->name.line, source.size());
    if (has_unknown_line) lines.push_back(0);
    Json::Items items;
    for (const std::uint32_t line : lines) {
      const std::string text = line == 0               ? "(the profile gives no line)"
                               : line <= source.size() ? source[line - 1]
                                                       : "";
      const Part cost = costs.contains(line) ? costs.at(line) : Part{};
      const auto amount = [&](Value value) { return value.is_zero() ? Cell{} : format.amount(value); };
      part.add_row(
          {{text, ""}, amount(cost.self), amount(cost.total), {line == 0 ? "" : std::to_string(line), ""}});
      items.push_back(Json::object({{"line", line},
                                    {"self", Json::verbatim(cost.self.to_string())},
                                    {"total", Json::verbatim(cost.total.to_string())},
                                    {"source", Json(text).only_if(line != 0 && line <= source.size())}},
                                   Json::spaced));
    }
    part.advice = listing_advice(*function, !source.empty());

    list.cells.push_back({"", Json::array(items, Json::spaced).text()});
    table.details.push_back(std::move(part));
  }
}

}  // namespace stackpipe::top
