#include <fmt/core.h>

#include <array>

#include "core/text/escape.hpp"
#include "writers/budget/each.hpp"
#include "writers/builtin.hpp"

namespace stackpipe::budget {
namespace {

constexpr std::array<std::string_view, 3> limit_names{"self", "total", "increase"};

bool is_limit(std::string_view text) {
  const auto limit = parse_quantity(text);
  return limit && limit->number.billionths >= 0 &&
         (limit->unit.empty() || limit->unit == "%" || nanoseconds_in(limit->unit) || bytes_in(limit->unit));
}

/// By default a rule must match something, unless its limits are zero, which means that it should not run.
bool is_required(const Options& rule) {
  if (rule.is_given("required")) return rule.flag("required");
  return std::ranges::any_of(limit_names, [&](std::string_view name) {
    return rule.is_given(name) && parse_quantity(rule.text(name)).value_or(Quantity{}).number.billionths > 0;
  });
}

class BudgetWriter final : public Writer {
 public:
  explicit BudgetWriter(const WriterContext& context) : context_(context), tally_(context) {}

  void write(const Sample& sample) override { tally_.add(sample); }

  void finish() override {
    const std::vector<Options>& rules = context_.options.records("rules");
    tally_.runs().check(
        std::ranges::any_of(rules, [](const Options& rule) { return rule.is_given("increase"); }));
    require_enough_runs();
    for (const Options& rule : rules) judge(rule);
    bool fails = false;
    for (Verdict& verdict : verdicts_) {
      if (context_.profile.has_estimated_stacks()) verdict.sentence += " (stacks are estimates)";
      if (verdict.outcome == Outcome::ok) continue;
      if (verdict.outcome == Outcome::over || context_.options.text("unsure") == "fail") {
        context_.notes.breaches.push_back(
            (verdict.outcome == Outcome::unsure ? "unsure, which fails this budget: " : "") +
            verdict.sentence);
        fails = true;
      } else {
        context_.notes.warn("the budget is unsure: " + verdict.sentence);
      }
    }
    write_verdicts(verdicts_, fails, tally_, context_);
  }

 private:
  void judge(const Options& rule) {
    FrameMatcher matcher(rule, context_.profile);
    Costs costs;
    for (const Tally::Stack& stack : tally_.stacks()) {
      if (matcher.matches_any(stack.id)) tally_.add_to(costs, stack, matcher.matches_leaf(stack.id));
    }
    const Runs& runs = tally_.runs();
    const std::string name = in_quotes(rule.text("match"));
    const auto is_of_profile = [&](const auto& entry) { return !runs.is_baseline(entry.first); };
    if (is_required(rule) && std::ranges::none_of(costs.total_by_run, is_of_profile)) {
      verdicts_.push_back(
          {rule.text("match"), "required", "", Outcome::over,
           fmt::format("{} matches nothing{}; correct the pattern, or give the rule required: false", name,
                       matcher.has_matched() ? " but in the baseline" : "")});
      return;
    }
    if (!rule.flag("each") && runs.compare() == Compare::share && rule.is_given("increase") &&
        costs.total_before.value == runs.whole(true).value)
      rule.reject("this rule matches the whole baseline, whose share cannot grow; use compare: runs",
                  "match");
    for (const std::string_view kind : limit_names) {
      if (!rule.is_given(kind)) continue;
      if (rule.flag("each")) {
        std::ranges::move(judge_each(context_, tally_, rule, kind), std::back_inserter(verdicts_));
        continue;
      }
      const Judge judge(context_, tally_, rule, kind, tally_.self_costs([&](StackId stack) {
        return kind == "increase" && !matcher.matches_any(stack);
      }));
      verdicts_.push_back(judge.verdict_on(name, judge.weigh(costs, judge.risk()),
                                           [&](StackId stack) { return matcher.matches_leaf(stack); }));
    }
  }

  void require_enough_runs() const {
    const std::uint64_t least = context_.options.integer("min_baseline_runs");
    if (context_.baseline_inputs >= least) return;
    context_.options.reject(fmt::format("the budget needs {} of the baseline, and has {}",
                                        count_of(least, "run"), context_.baseline_inputs),
                            "min_baseline_runs");
  }

  WriterContext context_;
  Tally tally_;
  std::vector<Verdict> verdicts_;
};

void check(const Options& options) {
  for (const Options& rule : options.records("rules")) {
    if (std::ranges::none_of(limit_names, [&](auto name) { return rule.is_given(name); }))
      rule.reject("a rule needs a limit: self, total or increase");
    if (!rule.is_given("match") && !rule.flag("each"))
      rule.reject("a rule needs match, or each: true for every function");
    if (rule.is_given("min_share") && !rule.flag("each"))
      rule.reject("min_share needs each: true", "min_share");
  }
  if (options.is_given("pair_by") && options.text("compare") == "sum")
    options.reject("pair_by pairs runs, and compare: sum has none", "pair_by");
}

Needs needs_of(const Options& options) {
  const std::vector<Options>& rules = options.records("rules");
  Needs needs = needs_to_compare(options);
  needs.order = Order::calls;
  // If `compare` asks for runs, the limits apply to the mean run even without a baseline.
  if (needs.runs != Needs::Runs::merged && options.is_given("compare")) needs.runs = Needs::Runs::apart;
  needs.lines = options.text("format") == "markdown" || options.text("format") == "json";
  if (options.is_given("pair_by")) {
    needs.add(Grouping::needs(options.text("pair_by")));
    needs.inputs = true;
  }
  for (const Options& rule : rules) {
    needs.add(FrameMatcher::needs(rule));
    if (rule.is_given("increase")) needs.baseline = Needs::Baseline::required;
  }
  return needs;
}

std::vector<OptionSpec> rule_options() {
  std::vector<OptionSpec> options = FrameMatcher::options(
      "An RE2 pattern. All the functions that it matches count as one, unless each is set.");
  options[0].is_required = false;
  options.push_back(
      {.name = "each",
       .type = OptionType::flag,
       .default_value = "false",
       .help =
           "The limits apply to each matching function on its own, and without match to every function."});
  options.push_back(
      {.name = "min_share",
       .type = OptionType::share,
       .default_value = "1%",
       .help = "With each, a function whose total is less than this share of the profile is not judged."});
  const auto add_limit = [&](const std::string& name, const std::string& help) {
    options.push_back({.name = name,
                       .help = help,
                       .accepts = is_limit,
                       .form = "a share such as 30%, or an amount such as 200ms, 4MB or 500"});
  };
  add_limit("self", "The most that may be spent in them, without what they call.");
  add_limit("total", "The most with what they call.");
  add_limit(
      "increase",
      "How much their total may grow over the baseline's. A percentage is relative to the baseline's total.");
  options.push_back({.name = "required",
                     .type = OptionType::flag,
                     .help = "The rule is broken if it matches nothing, as after a function is renamed. That "
                             "is the default, unless its limits are zero."});
  options.push_back({.name = "added",
                     .type = OptionType::flag,
                     .default_value = "false",
                     .help = "Set on the rules that add: appends to a locked budget. They do not widen the "
                             "other rules' intervals."});
  return options;
}

}  // namespace
}  // namespace stackpipe::budget

namespace stackpipe {

WriterType budget_writer() {
  return {
      .about = {.name = "budget",
                .summary = "Checks functions against limits, and exits with 3 if one is exceeded",
                .example = "budget: {rules: [{match: '^parse', total: 30%}, {match: malloc, self: 200ms}]}",
                .options =
                    {{.name = "rules",
                      .type = OptionType::records,
                      .help = "Each is a pattern with one or more limits.",
                      .is_required = true,
                      .fields = budget::rule_options(),
                      .addition_mark = "added"},
                     compare_option(),
                     {.name = "pair_by",
                      .help = "A label, such as the benchmark or the host. Runs are compared only with those "
                              "of the same value."},
                     {.name = "unsure",
                      .type = OptionType::choice,
                      .default_value = "pass",
                      .help = "What an increase does that the runs cannot decide.",
                      .choices = {"pass", "fail"}},
                     {.name = "min_baseline_runs",
                      .type = OptionType::integer,
                      .default_value = "0",
                      .help = "Refuse a baseline of fewer inputs, as few runs leave small increases unsure."},
                     {.name = "format",
                      .type = OptionType::choice,
                      .default_value = "text",
                      .help = "For a terminal, a pull request, a CI system or a program.",
                      .choices = {"text", "markdown", "junit", "json"},
                      .shapes_result = false}},
                .check = budget::check,
                .is_gate = true},
      .endings = {},
      .needs = budget::needs_of,
      .make = [](const WriterContext& context) { return std::make_unique<budget::BudgetWriter>(context); }};
}

}  // namespace stackpipe
