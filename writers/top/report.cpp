#include "writers/top/report.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/text/escape.hpp"
#include "writers/top/cells.hpp"
#include "writers/top/statistics.hpp"

namespace stackpipe::top {
namespace {

std::string number(double value) { return fmt::format("{:.9g}", value); }
std::string interval(std::pair<double, double> edges, double scale) {
  return fmt::format("[{},{}]", number(edges.first * scale), number(edges.second * scale));
}
Value magnitude(Value value) { return value < Value{} ? Value{} - value : value; }

Value per_call(const Figures& figures) {
  return figures.calls == 0 ? Value{}
                            : Value::from_billionths(figures.total.value.billionths() / figures.calls);
}

class TableMaker {
 public:
  TableMaker(const FunctionTotals& totals, const WriterContext& context)
      : totals_(totals),
        context_(context),
        unit_(context.profile.unit_of(context.metric)),
        spell_(unit_),
        format_(unit_, totals.whole().value),
        sort_(context.options.text("sort")),
        compares_(context.profile.has_baseline()),
        normalizes_(context.options.flag("normalize")),
        is_sampled_(context.profile.counting_of(context.metric) == Counting::samples),
        has_calls_(context.profile.is_exact()) {
    // Sorted, as a sum of doubles depends on its order.
    std::vector<double> squares;
    for (const Function& function : totals.functions()) squares.push_back(function.now.self.sum_of_squares());
    std::ranges::sort(squares);
    all_squares_ = std::accumulate(squares.begin(), squares.end(), 0.0);
  }

  Ranking make() {
    rows_ = worst(context_.options.integer("limit"), sort_,
                  [&](const Function& f) { return f.details != nullptr || !totals_.has_details(); });
    const Namesakes namesakes(totals_.names());
    add_names("name", totals_.names().granularity() == Granularity::file ? "file" : "function",
              [&](const Function& f) { return namesakes.cell_for(f.name); });
    if (context_.options.flag("by_thread"))
      add_names("thread", "thread", [](const Function& f) { return Cell{std::string(f.thread), ""}; });
    const Amount& whole = totals_.whole();
    table_.facts = {{"metric", context_.profile.metrics[context_.metric].name},
                    {"unit", unit_},
                    {"total", Json::verbatim(whole.value.to_string())}};
    if (is_sampled_) table_.facts.emplace_back("samples", Json::verbatim(whole.samples.to_string()));
    table_.title = describe_whole(whole);
    if (compares_) {
      add_changes();
      advise_on_changes();
    } else {
      add_costs();
      advise_on_costs();
    }
    add_places();
    if (totals_.has_details()) table_.advice.clear();
    return {std::move(table_), rows_};
  }

 private:
  [[nodiscard]] Value before(Value value) const {
    return normalizes_ ? value.scaled(totals_.whole().value.share_of(totals_.whole_before().value)) : value;
  }

  [[nodiscard]] Value rank(const Function& function, std::string_view sort) const {
    const auto of = [&](const Figures& figures) {
      return sort == "self" ? figures.self.value : sort == "total" ? figures.total.value : per_call(figures);
    };
    return magnitude(of(function.now) -
                     (sort == "per_call" ? of(function.before) : before(of(function.before))));
  }

  /// Through a heap of `limit` entries, whose top is the least bad so far.
  template <typename Test>
  [[nodiscard]] std::vector<const Function*> worst(std::size_t limit, std::string_view sort,
                                                   Test is_wanted) const {
    const auto is_worse = [&](const Function* a, const Function* b) {
      return std::tuple(rank(*b, sort), rank(*b, "total"), a->name, a->thread) <
             std::tuple(rank(*a, sort), rank(*a, "total"), b->name, b->thread);
    };
    std::vector<const Function*> heap;
    for (const Function& function : totals_.functions()) {
      if (!is_wanted(function)) continue;
      heap.push_back(&function);
      std::push_heap(heap.begin(), heap.end(), is_worse);
      if (limit == 0 || heap.size() <= limit) continue;
      std::pop_heap(heap.begin(), heap.end(), is_worse);
      heap.pop_back();
    }
    std::sort_heap(heap.begin(), heap.end(), is_worse);
    return heap;
  }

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

  /// These come last, and only if the profile has them, so that the other columns keep their places.
  void add_places() {
    const auto any = [&](auto test) { return std::ranges::any_of(totals_.functions(), test); };
    if (any([](const Function& f) { return !f.name.file.empty(); }))
      add_names("file", "", [](const Function& f) { return Cell{std::string(f.name.file), ""}; });
    const bool is_by_line = totals_.names().granularity() == Granularity::line;
    if (is_by_line || any([](const Function& f) { return f.name.line != 0; }))
      add(is_by_line ? "line" : "start_line", "", [](const Function& f) {
        return Cell{"", std::to_string(f.name.line)};
      });
  }

  [[nodiscard]] Cell amount(Value value) const { return format_.amount(value); }
  [[nodiscard]] Cell share(Value value) const { return format_.share(value); }

  /// A function is new or gone only if it does not run at all on the other side.
  [[nodiscard]] static std::string change_in_words(const Function& f, Value from, Value to) {
    const bool is_on_both_sides = !f.before.total.value.is_zero() && !f.now.total.value.is_zero();
    if (!is_on_both_sides || from.is_zero() == to.is_zero()) return describe_change(from, to);
    return from.is_zero() ? "from 0" : "-100.0%";
  }

  [[nodiscard]] static std::string quoted_name(const Function& f) {
    return in_quotes(f.name.name) + (f.thread.empty() ? "" : " in " + in_quotes(f.thread));
  }

  /// These stand for time in which no code of the program ran.
  static bool is_code(const Function& f) {
    return f.name.name != "(idle)" && f.name.name != "[empty]" && f.name.name != "[running]";
  }

  [[nodiscard]] Cell change(Value from, Value to) const {
    return {(to > from   ? "+"
             : to < from ? "-"
                         : "") +
                amount(magnitude(to - from)).shown,
            (to - from).to_string()};
  }

  [[nodiscard]] std::pair<double, double> self_interval(const Function& f) const {
    if (context_.metric == 0) return sample_interval(f);
    return weighted_interval({f.now.self.value.to_double(), f.now.self.sum_of_squares()},
                             {totals_.whole().value.to_double(), all_squares_});
  }

  [[nodiscard]] std::pair<double, double> sample_interval(const Function& f) const {
    return wilson_interval(f.now.self.samples.to_double(), totals_.whole().samples.to_double());
  }

  [[nodiscard]] std::string describe_whole(const Amount& whole) const {
    const std::string& metric = context_.profile.metrics[context_.metric].name;
    std::string text = spell_(whole.value) + (context_.metric != 0 && metric != unit_ ? " of " + metric : "");
    if (is_sampled_ && context_.metric != 0) text += " in " + format_amount(whole.samples, "samples");
    if (totals_.clock().knows_time() && !totals_.clock().metric_is_time())
      text += ", about " + format_amount(whole.seconds, "s");
    return text;
  }

  void add_costs() {
    add("self", "self", [&](const Function& f) { return amount(f.now.self.value); });
    add("self_share", "self %", [&](const Function& f) { return share(f.now.self.value); });
    add("total", "total", [&](const Function& f) { return amount(f.now.total.value); });
    add("total_share", "total %", [&](const Function& f) { return share(f.now.total.value); });
    if (has_calls_) add_calls();
    const bool knows_time = totals_.clock().knows_time();
    if (knows_time) {
      const auto seconds = [](Value value) { return Cell{format_amount(value, "s"), value.to_string()}; };
      add("self_seconds", totals_.clock().metric_is_time() ? "" : "self time",
          [&](const Function& f) { return seconds(f.now.self.seconds); });
      add("total_seconds", "", [&](const Function& f) { return seconds(f.now.total.seconds); });
    }
    if (!is_sampled_) return;
    add("self_share_ci95", knows_time ? "" : "self, 95% sure", [&](const Function& f) {
      const auto edges = self_interval(f);
      return Cell{fmt::format("{:.1f}-{:.1f}%", 100 * edges.first, 100 * edges.second), interval(edges, 1)};
    });
    if (!knows_time) return;
    add("self_seconds_ci95", "self, 95% sure", [&](const Function& f) {
      // Unless the metric is a time, seconds come from the number of samples.
      const auto edges = totals_.clock().metric_is_time() ? self_interval(f) : sample_interval(f);
      const double whole = totals_.whole().seconds.to_double();
      return Cell{fmt::format("{} to {}", format_duration(edges.first * whole * billion),
                              format_duration(edges.second * whole * billion)),
                  interval(edges, whole)};
    });
  }

  void add_calls() {
    add("calls", "calls", [](const Function& f) {
      const std::string calls = std::to_string(f.now.calls);
      return Cell{group_thousands(calls) + (f.now.is_unfinished ? "*" : ""), calls};
    });
    add("per_call", "per call", [&](const Function& f) { return amount(per_call(f.now)); });
    add("unfinished", "", [](const Function& f) { return Cell{"", f.now.is_unfinished ? "true" : "false"}; });
    if (std::any_of(rows_.begin(), rows_.end(), [](const Function* f) { return f->now.is_unfinished; })) {
      table_.advice.emplace_back("A * marks a function with a call that had not ended when the trace did.");
    }
  }

  [[nodiscard]] bool is_significant(const Function& f) const {
    const auto part = sort_ == "self" ? &Figures::self : &Figures::total;
    const Amount& from = f.before.*part;
    const Amount& to = f.now.*part;
    const auto estimate = [](Value value, const Amount& own, const Amount& whole) {
      return Estimate{value.to_double(), own.effective_samples(), own.samples.share_of(whole.samples)};
    };
    return exceeds_noise(estimate(before(from.value), from, totals_.whole_before()),
                         estimate(to.value, to, totals_.whole()), normalizes_, totals_.functions().size());
  }

  void add_changes() {
    const Amount& whole_before = totals_.whole_before();
    table_.facts.emplace_back("total_before", Json::verbatim(whole_before.value.to_string()));
    table_.title = fmt::format("From {} to {}: {}{}", describe_whole(whole_before), table_.title,
                               describe_change(whole_before.value, totals_.whole().value),
                               normalizes_ ? ". The baseline is scaled to the same total." : "");
    for (const auto& [key, part] : {std::pair("self", &Figures::self), std::pair("total", &Figures::total)}) {
      const std::string name = key;
      const bool is_sorted_by = (name == "self") == (sort_ == "self");
      const auto from = [&, part = part](const Function& f) { return before((f.before.*part).value); };
      const auto to = [part = part](const Function& f) { return (f.now.*part).value; };
      add(name + "_before", is_sorted_by ? name + " before" : "",
          [&](const Function& f) { return amount(from(f)); });
      add(name, is_sorted_by ? "after" : "", [&](const Function& f) { return amount(to(f)); });
      add(name + "_change", is_sorted_by ? "change" : "",
          [&](const Function& f) { return change(from(f), to(f)); });
      add("", is_sorted_by ? "by" : "", [&](const Function& f) {
        return Cell{change_in_words(f, from(f), to(f)), ""};
      });
    }
    if (has_calls_) {
      add("calls_before", "calls before", [](const Function& f) {
        return Cell{std::to_string(f.before.calls), std::to_string(f.before.calls)};
      });
      add("per_call_before", sort_ == "per_call" ? "per call before" : "",
          [&](const Function& f) { return amount(per_call(f.before)); });
      add_calls();
    }
    if (is_sampled_)
      add("significant", "beyond noise", [&](const Function& f) {
        return is_significant(f) ? Cell{"yes", "true"} : Cell{"no", "false"};
      });
  }

  void advise_on_changes() {
    const std::vector<Function>& all = totals_.functions();
    for (const Function* f : worst(1, "self", is_code)) {
      const Value from = before(f->before.self.value);
      const Value to = f->now.self.value;
      if (from == to) continue;
      table_.advice.push_back(fmt::format("{} changed most by itself: from {} to {}, {}.", quoted_name(*f),
                                          spell_(from), spell_(to), change_in_words(*f, from, to)));
    }
    if (is_sampled_) {
      const auto count =
          std::count_if(all.begin(), all.end(), [&](const Function& f) { return is_significant(f); });
      table_.advice.push_back(count == 0 ? "No function changed by more than sampling noise. A longer "
                                           "recording would show smaller changes."
                                         : count_of(static_cast<std::uint64_t>(count), "function") +
                                               " changed by more than sampling noise.");
    } else if (!has_calls_) {
      table_.advice.emplace_back(
          "The input does not tell how many samples lie behind it, so noise cannot be told from change.");
    }
  }

  void advise_on_costs() {
    const Amount& whole = totals_.whole();
    const std::vector<const Function*> first = worst(1, "self", is_code);
    if (first.empty() || first[0]->now.self.value.is_zero()) return;
    const Function& hottest = *first[0];
    const double part = hottest.now.self.value.share_of(whole.value);
    std::string sentence = fmt::format("{} takes {} by itself. Removing all of that would ",
                                       quoted_name(hottest), format_share(part));
    const bool is_speed =
        !bytes_in(unit_) && (totals_.clock().knows_time() || (context_.metric == 0 && unit_ != "records") ||
                             unit_.ends_with("cycles"));
    if (is_speed && part < 1) {
      sentence += fmt::format("make this work at most {:.2f} times as fast.", 1 / (1 - part));
    } else {
      sentence += fmt::format("save at most {}.", spell_(hottest.now.self.value));
    }
    table_.advice.push_back(sentence);
    // Under this many, the hottest function's own figure is uncertain by more than a quarter.
    constexpr std::uint64_t enough_samples = 60;
    if (is_sampled_ && !hottest.now.self.samples.is_zero() &&
        hottest.now.self.samples < Value::whole(enough_samples)) {
      table_.advice.push_back(
          fmt::format("Caution: that rests on only {}, too few to be sure of the order. Record for longer, "
                      "or at a higher frequency.",
                      format_amount(hottest.now.self.samples, "samples")));
    }
  }

  const FunctionTotals& totals_;
  const WriterContext& context_;
  std::string unit_;
  AmountFormat spell_;
  CellFormat format_;
  std::string sort_;
  bool compares_;
  bool normalizes_;
  bool is_sampled_;
  bool has_calls_;
  double all_squares_ = 0;
  std::vector<const Function*> rows_;
  Table table_;
};

}  // namespace

Ranking rank_functions(const FunctionTotals& totals, const WriterContext& context) {
  return TableMaker(totals, context).make();
}

}  // namespace stackpipe::top
