#include "writers/top/report.hpp"

#include "core/text/escape.hpp"
#include "writers/top/table_maker.hpp"

namespace stackpipe::top {

TableMaker::TableMaker(const FunctionTotals& totals, const WriterContext& context)
    : totals_(totals),
      runs_(totals.runs()),
      context_(context),
      weights_(runs_.weights()),
      unit_(context.profile.unit_of(context.metric)),
      spell_(unit_),
      format_(unit_, weights_.of_now(totals.whole().value)),
      sort_(context.options.text("sort")),
      is_sampled_(context.profile.counting_of(context.metric) == Counting::samples),
      has_calls_(context.profile.has_calls() || totals.has_counted_calls()) {}

Ranking TableMaker::make() {
  runs_.check(context_.profile.has_baseline());
  rows_ = worst(context_.options.integer("limit"), sort_,
                [&](const Function& f) { return f.details() != nullptr || !totals_.has_details(); });
  const Namesakes namesakes(totals_.names());
  add_names("name", totals_.names().granularity() == Granularity::file ? "file" : "function",
            [&](const Function& f) { return namesakes.cell_for(f.name); });
  if (context_.options.flag("by_thread"))
    add_names("thread", "thread", [](const Function& f) { return Cell{std::string(f.thread()), ""}; });
  const Amount whole = mean_whole(false);
  table_.facts = {{"metric", context_.profile.metrics[context_.metric].name},
                  {"unit", unit_},
                  {"total", Json::verbatim(whole.value.to_string())}};
  if (is_sampled_) table_.facts.emplace_back("samples", Json::verbatim(whole.samples.to_string()));
  table_.title = describe_whole(whole);
  if (context_.profile.has_baseline()) {
    add_changes();
    advise_on_changes();
  } else {
    add_costs();
    advise_on_costs();
  }
  add_places();
  if (totals_.has_details()) table_.advice.clear();
  if (!context_.damage.empty()) table_.advice.push_back("The input is incomplete: " + context_.damage + '.');
  if (context_.profile.has_estimated_stacks()) {
    table_.facts.emplace_back("estimated_stacks", true);
    table_.advice.emplace_back(estimated_stacks_note);
    // CSV has no place for facts, so this one is also a column.
    add("estimated_stacks", "", [](const Function& /*f*/) { return Cell{"", "true"}; });
  }
  return {std::move(table_), rows_};
}

Value TableMaker::per_call(const Figures& figures) {
  return figures.calls == 0 ? Value{}
                            : Value::from_billionths(figures.total().value.billionths() / figures.calls);
}

Value TableMaker::rank(const Function& function, std::string_view sort) const {
  const auto of = [&](const Figures& figures) {
    return sort == "self"    ? figures.self().value
           : sort == "total" ? figures.total().value
                             : per_call(figures);
  };
  if (sort == "per_call") return magnitude(of(function.now) - of(function.before()));
  return magnitude(weights_.of_now(of(function.now)) - weights_.of_before(of(function.before())));
}

std::vector<const Function*> TableMaker::worst(std::size_t limit, std::string_view sort,
                                               const Test& is_wanted) const {
  const auto is_worse = [&](const Function* a, const Function* b) {
    for (const std::string_view key : {sort, std::string_view("total")}) {
      if (const auto order = rank(*a, key) <=> rank(*b, key); std::is_neq(order)) return std::is_gt(order);
    }
    return std::pair(a->name, a->thread()) < std::pair(b->name, b->thread());
  };
  // A heap of the rows so far, with the least bad on top.
  std::vector<const Function*> rows;
  for (const Function& function : totals_.functions()) {
    const bool is_full = limit > 0 && rows.size() == limit;
    if ((is_full && !is_worse(&function, rows.front())) || !is_wanted(function)) continue;
    if (is_full) {
      std::ranges::pop_heap(rows, is_worse);
      rows.pop_back();
    }
    rows.push_back(&function);
    std::ranges::push_heap(rows, is_worse);
  }
  std::ranges::sort(rows, is_worse);
  return rows;
}

/// The file and line columns come last, and only if the profile has them, so that the others do not move.
void TableMaker::add_places() {
  const auto any = [&](auto test) { return std::ranges::any_of(totals_.functions(), test); };
  if (any([](const Function& f) { return !f.name.file.empty(); }))
    add_names("file", "", [](const Function& f) { return Cell{std::string(f.name.file), ""}; });
  const bool is_by_line = totals_.names().granularity() == Granularity::line;
  if (is_by_line || any([](const Function& f) { return f.name.line != 0; }))
    add(is_by_line ? "line" : "start_line", "", [](const Function& f) {
      return Cell{"", std::to_string(f.name.line)};
    });
}

std::string TableMaker::quoted_name(const Function& f) {
  return in_quotes(f.name.name) + (f.thread().empty() ? "" : " in " + in_quotes(f.thread()));
}

/// False for the pseudo-functions that stand for time in which none of the program's code ran.
bool TableMaker::is_code(const Function& f) {
  return f.name.name != "(idle)" && f.name.name != "[empty]" && f.name.name != "[running]";
}

/// A side's total, as the mean of one run if inputs are runs. The baseline is not scaled.
Amount TableMaker::mean_whole(bool of_baseline) const {
  const Amount& sum = of_baseline ? totals_.whole_before() : totals_.whole();
  const std::size_t runs = runs_.count(of_baseline);
  if (runs <= 1) return sum;
  const double weight = 1 / static_cast<double>(runs);
  return {sum.value.scaled(weight), sum.samples.scaled(weight),
          Value::from_billionths(sum.seconds.billionths() / runs)};
}

Cell TableMaker::mean_calls(const Figures& figures, bool of_baseline) const {
  const std::size_t runs = runs_.count(of_baseline);
  const Value calls = Value::whole(figures.calls);
  const std::string text = (runs == 1 ? calls : calls.scaled(1 / static_cast<double>(runs))).to_string();
  return {group_thousands(text), text};
}

std::string TableMaker::describe_whole(const Amount& whole) const {
  const std::string& metric = context_.profile.metrics[context_.metric].name;
  std::string text = spell_(whole.value) + (context_.metric != 0 && metric != unit_ ? " of " + metric : "");
  if (is_sampled_ && context_.metric != 0) text += " in " + format_amount(whole.samples, "samples");
  if (totals_.clock().knows_time() && !totals_.clock().metric_is_time())
    text += ", about " + format_amount(whole.seconds, "s");
  return text;
}

void TableMaker::add_calls() {
  add("calls", "calls", [&](const Function& f) {
    Cell calls = mean_calls(f.now, false);
    if (f.now.is_unfinished) calls.shown += '*';
    return calls;
  });
  add("per_call", "per call", [&](const Function& f) { return amount(per_call(f.now)); });
  if (!context_.profile.has_calls()) return;
  add("unfinished", "", [](const Function& f) { return Cell{"", f.now.is_unfinished ? "true" : "false"}; });
  if (std::ranges::any_of(rows_, [](const Function* f) { return f->now.is_unfinished; }))
    table_.advice.emplace_back("A * marks a function with a call that had not ended when the trace did.");
}

void check_sort(const FunctionTotals& totals, const WriterContext& context) {
  if (context.options.text("sort") == "per_call" && !context.profile.has_calls() &&
      !totals.has_counted_calls())
    context.options.reject("per_call needs a log of calls; samples do not tell how many calls there were",
                           "sort");
}

Ranking rank_functions(FunctionTotals& totals, const WriterContext& context) {
  totals.finish();
  check_sort(totals, context);
  return TableMaker(totals, context).make();
}

}  // namespace stackpipe::top
