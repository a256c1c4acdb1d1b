#include <fmt/core.h>

#include <array>
#include <cmath>

#include "core/text/escape.hpp"
#include "writers/budget/run_statistics.hpp"
#include "writers/budget/tally.hpp"
#include "writers/budget/verdicts.hpp"
#include "writers/builtin.hpp"

namespace stackpipe::budget {
namespace {

constexpr std::array<std::string_view, 3> limit_names{"self", "total", "increase"};

bool is_limit(std::string_view text) {
  const auto limit = parse_quantity(text);
  return limit && limit->number.billionths >= 0 &&
         (limit->unit.empty() || limit->unit == "%" || nanoseconds_in(limit->unit) || bytes_in(limit->unit));
}

/// An estimate as an amount, without digits that would mean nothing.
Value rounded(double number, bool is_seconds) {
  const long double billionths = is_seconds ? std::round(number * 1e9L) : std::round(number * 100.0L) * 1e7L;
  return Value::from_billionths(static_cast<Int128>(billionths));
}

class BudgetWriter final : public Writer {
 public:
  explicit BudgetWriter(const WriterContext& context)
      : context_(context),
        tally_(context),
        unit_(context.profile.unit_of(context.metric)),
        compare_(context.options.text("compare")) {
    for (const Rule& rule : tally_.rules()) increases_ += rule.options.is_given("increase") ? 1 : 0;
  }

  void write(const Sample& sample) override { tally_.add(sample); }

  void finish() override {
    check_runs();
    std::vector<Verdict> verdicts;
    for (Rule& rule : tally_.rules()) {
      const std::string name = in_quotes(rule.options.text("match"));
      const std::string nothing =
          " matches nothing" + std::string(rule.matcher.has_matched() ? " but in the baseline" : "");
      if (!rule.has_matched && rule.options.flag("required")) {
        verdicts.push_back({rule.options.text("match"), "required", Outcome::over,
                            fmt::format("{}{}, and is required", name, nothing)});
      } else if (!rule.has_matched) {
        context_.notes.warn(fmt::format("the budget rule {}{}", name, nothing));
      }
      for (const std::string_view kind : limit_names) {
        if (rule.options.is_given(kind)) verdicts.push_back(judge(rule, kind));
      }
    }
    for (const Verdict& verdict : verdicts) {
      if (verdict.outcome == Outcome::over) context_.notes.breaches.push_back(verdict.sentence);
      if (verdict.outcome == Outcome::unsure)
        context_.notes.warn("the budget is unsure: " + verdict.sentence);
    }
    write_verdicts(verdicts, context_.options.text("format"), context_.out);
  }

 private:
  struct Finding {
    Outcome outcome;
    std::string figures;
    std::string remark{};
  };

  void check_runs() const {
    const std::size_t now = tally_.run_count(false);
    const std::size_t before = tally_.run_count(true);
    if (compare_ == "sum") {
      if (increases_ == 0 || now == before) return;
      return context_.notes.warn(
          fmt::format("the budget compares the sum of {} with that of {} in the baseline; if each is a run, "
                      "give it compare: runs",
                      count_of(now, "input"), before));
    }
    if (now == 0 || (increases_ > 0 && before == 0))
      context_.options.reject("one side has no input with this metric, and so no run to compare", "compare");
    for (const Run& run : tally_.runs()) {
      if (compare_ == "share" && run.whole.value.is_zero())
        context_.options.reject(printable(run.name) + " has no samples left, and so no shares", "compare");
    }
  }

  [[nodiscard]] Verdict judge(Rule& rule, std::string_view kind) const {
    const bool is_increase = kind == "increase";
    const Quantity limit = parse_quantity(rule.options.text(kind)).value();
    // Samples taken at two frequencies compare only as time.
    const bool grows_in_time =
        is_increase && limit.unit == "%" && context_.metric == 0 && tally_.clock().knows_time();
    const bool in_seconds = grows_in_time || nanoseconds_in(limit.unit);
    const Finding finding = is_increase && compare_ != "sum" ? weigh_runs(rule, limit, in_seconds)
                                                             : weigh_totals(rule, kind, limit, in_seconds);
    Verdict verdict{rule.options.text("match"), std::string(kind), finding.outcome};
    verdict.sentence = fmt::format("{}: {} is {}, and the limit is {}{}", in_quotes(verdict.rule), kind,
                                   finding.figures, printable(rule.options.text(kind)), finding.remark);
    if (!is_increase || finding.outcome != Outcome::over) return verdict;
    for (const auto& [growth, path] : tally_.paths_that_grew(rule, weights(in_seconds), in_seconds))
      verdict.paths.push_back(fmt::format("{} in {}", signed_amount(growth, in_seconds), path));
    return verdict;
  }

  /// Exact arithmetic on sums. Where inputs are runs, an amount is that of the mean run.
  [[nodiscard]] Finding weigh_totals(const Rule& rule, std::string_view kind, const Quantity& limit,
                                     bool in_seconds) const {
    const bool is_increase = kind == "increase";
    const Amount& now = kind == "self" ? rule.self : rule.total;
    const Value whole = tally_.whole(false).value;
    const Value to = now.in(in_seconds);
    const Value from = is_increase ? rule.total_before.in(in_seconds) : Value{};
    const std::size_t runs = compare_ == "sum" ? 1 : tally_.run_count(false);

    const AmountFormat show(in_seconds ? "s" : unit_);
    std::string figures = fmt::format(
        "{} ({})",
        runs == 1 ? show(to)
                  : show(rounded(to.to_double() / static_cast<double>(runs), in_seconds)) + " a run",
        format_share(now.value.share_of(whole)));
    if (is_increase)
      figures = fmt::format("{} (from {} to {})", describe_change(from, to), show(from), show(to));

    const Int128 measured = (to - from).billionths();
    // In long double, 30 of 100 is not over 30%.
    const auto base = static_cast<long double>((is_increase ? from : whole).billionths());
    const bool is_over = limit.unit == "%"
                             ? static_cast<long double>(measured) * 100 * billion >
                                   base * static_cast<long double>(limit.number.billionths)
                             : measured > amount_of(limit, rule.options, kind).billionths() * runs;
    return {is_over ? Outcome::over : Outcome::ok, figures};
  }

  /// A rule's total in each run of a side. For shares, each run is scaled to the profile's mean whole.
  [[nodiscard]] std::vector<double> run_totals(const Rule& rule, bool of_baseline, bool in_seconds) const {
    const double mean_whole = tally_.whole(false).in(in_seconds).to_double() * weights(in_seconds).now;
    std::vector<double> totals;
    for (std::size_t run = 0; run < tally_.runs().size(); ++run) {
      if (tally_.runs()[run].is_baseline != of_baseline) continue;
      const Value total = rule.total_by_run[run].in(in_seconds);
      totals.push_back(compare_ == "share"
                           ? total.share_of(tally_.runs()[run].whole.in(in_seconds)) * mean_whole
                           : total.to_double());
    }
    return totals;
  }

  [[nodiscard]] Finding weigh_runs(const Rule& rule, const Quantity& limit, bool in_seconds) const {
    const std::vector<double> before = run_totals(rule, true, in_seconds);
    const std::vector<double> after = run_totals(rule, false, in_seconds);
    const double from = mean_of(before);
    const double to = mean_of(after);
    const bool is_share = limit.unit == "%";
    const double share = Value::from_billionths(limit.number.billionths).to_double() / 100;
    // A hair more, so that rounding does not put what is just at the limit over it.
    constexpr double slack = 1 + 1e-9;
    const double allowed = is_share ? share * from : amount_of(limit, rule.options, "increase").to_double();
    const AmountFormat show(in_seconds ? "s" : unit_);
    const std::string means =
        fmt::format("from {} to {} a run", show(rounded(from, in_seconds)), show(rounded(to, in_seconds)));

    const std::optional<Growth> growth = Growth::between(before, after, is_share);
    if (!growth) {
      const std::string figures =
          fmt::format("{} ({})", describe_change(rounded(from, true), rounded(to, true)), means);
      if (to <= (from + allowed) * slack) return {Outcome::ok, figures};
      if (compare_ == "share") return {Outcome::over, figures};
      return {Outcome::unsure, figures, "; one run a side shows no noise, so give five"};
    }
    const auto spell = [&](double change) {
      return growth->is_ratio() ? fmt::format("{:+.1f}%", 100 * change) : signed_amount(change, in_seconds);
    };
    // The chance of a false alarm is for all rules together.
    const double risk = 0.05 / static_cast<double>(increases_);
    const std::string figures =
        fmt::format("{} ({} to {}; {}, in {} and {})", spell(growth->estimate()), spell(growth->least(risk)),
                    spell(growth->most(risk)), means, before.size(), count_of(after.size(), "run"));
    const double bound = growth->is_ratio() ? (1 + share) * slack - 1 : (from + allowed) * slack - from;
    if (growth->least(risk) > bound) return {Outcome::over, figures};
    if (growth->estimate() <= bound) return {Outcome::ok, figures};
    const std::optional<std::size_t> needed = growth->runs_to_exceed(bound, risk);
    const std::size_t more = std::min(before.size(), after.size()) + 1;
    return {Outcome::unsure, figures,
            needed ? fmt::format("; there are too few runs to tell, and about {} a side would do",
                                 std::max(*needed, more))
                   : "; that is too close to the limit for 1,000 runs to tell"};
  }

  [[nodiscard]] Tally::Weights weights(bool in_seconds) const {
    if (compare_ == "sum") return {};
    const double now = 1 / static_cast<double>(tally_.run_count(false));
    if (compare_ == "runs") return {now, 1 / static_cast<double>(tally_.run_count(true))};
    return {now, now * tally_.whole(false).in(in_seconds).share_of(tally_.whole(true).in(in_seconds))};
  }

  [[nodiscard]] std::string signed_amount(double change, bool in_seconds) const {
    return (change < 0 ? "-" : "+") +
           format_amount(rounded(std::abs(change), in_seconds), in_seconds ? "s" : unit_);
  }

  /// In seconds for a duration, else in the metric's unit.
  [[nodiscard]] Value amount_of(const Quantity& limit, const Options& rule, std::string_view kind) const {
    const Value number = Value::from_billionths(limit.number.billionths);
    if (limit.unit.empty()) return number;
    if (const auto nanoseconds = nanoseconds_in(limit.unit); nanoseconds && tally_.clock().knows_time())
      return Value::from_billionths(duration_of(number, *nanoseconds));
    if (const auto bytes = bytes_in(limit.unit); bytes && bytes_in(unit_)) {
      return Value::from_billionths(duration_of(number, *bytes) * billion / bytes_in(unit_).value_or(1));
    }
    rule.reject(fmt::format("the limit is in {}, but the profile is in {}; give a share, or every reader's "
                            "frequency for a time",
                            printable(limit.unit), printable(unit_)),
                kind);
  }

  WriterContext context_;
  Tally tally_;
  std::string unit_;
  std::string compare_;
  std::size_t increases_ = 0;  ///< How many rules limit an increase.
};

void check(const Options& options) {
  for (const Options& rule : options.records("rules")) {
    if (std::none_of(limit_names.begin(), limit_names.end(),
                     [&](auto name) { return rule.is_given(name); })) {
      rule.reject("a rule needs a limit: self, total or increase");
    }
  }
}

Needs needs_of(const Options& options) {
  const std::vector<Options>& rules = options.records("rules");
  Needs needs{.compares = true};
  needs.inputs = needs.runs = options.text("compare") != "sum";
  for (const Options& rule : rules) {
    needs.add(FrameMatcher::needs(rule));
    needs.add({.baseline = rule.is_given("increase")});
    needs.add({.inputs = rule.is_given("increase")});
  }
  return needs;
}

std::vector<OptionSpec> rule_options() {
  std::vector<OptionSpec> options =
      FrameMatcher::options("An RE2 pattern. All the functions that it matches count as one.");
  const auto add_limit = [&](const std::string& name, const std::string& help) {
    options.push_back({.name = name,
                       .help = help,
                       .accepts = is_limit,
                       .form = "a share such as 30%, or an amount such as 200ms, 4MB or 500"});
  };
  add_limit("self", "The most that may be spent in them, without what they call.");
  add_limit("total", "The most with what they call.");
  add_limit("increase", "How much their total may grow over the baseline's. A share is of that.");
  options.push_back({.name = "required",
                     .type = OptionType::flag,
                     .default_value = "false",
                     .help = "The rule is broken if it matches nothing, as after a function is renamed."});
  return options;
}

}  // namespace
}  // namespace stackpipe::budget

namespace stackpipe {

WriterType budget_writer() {
  return {
      .about = {.name = "budget",
                .summary = "Holds functions to limits, and makes the run exit with 3 if one is passed",
                .example = "budget: {rules: [{match: '^parse', total: 30%}, {match: malloc, self: 200ms}]}",
                .options =
                    {{.name = "rules",
                      .type = OptionType::records,
                      .help = "Each is a pattern with one or more limits.",
                      .is_required = true,
                      .fields = budget::rule_options()},
                     {.name = "compare",
                      .type = OptionType::choice,
                      .default_value = "sum",
                      .help =
                          "Add the inputs of a side up, take each as one run, or compare each run's shares.",
                      .choices = {"sum", "runs", "share"}},
                     {.name = "format",
                      .type = OptionType::choice,
                      .default_value = "text",
                      .help = "For a terminal, a pull request or a CI system.",
                      .choices = {"text", "markdown", "junit"}}},
                .check = budget::check},
      .endings = {},
      .needs = budget::needs_of,
      .make = [](const WriterContext& context) { return std::make_unique<budget::BudgetWriter>(context); }};
}

}  // namespace stackpipe
