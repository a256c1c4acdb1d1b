#include <fmt/core.h>

#include <array>

#include "core/text/escape.hpp"
#include "writers/budget/judge.hpp"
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
    tally_.runs().check(std::ranges::any_of(
        tally_.rules(), [](const Rule& rule) { return rule.options.is_given("increase"); }));
    require_enough_runs();
    const Judge judge(context_, tally_);
    std::vector<Verdict> verdicts;
    for (Rule& rule : tally_.rules()) {
      const std::string name = in_quotes(rule.options.text("match"));
      if (!rule.has_matched && is_required(rule.options)) {
        verdicts.push_back(
            {rule.options.text("match"), "required", Outcome::over,
             fmt::format("{} matches nothing{}; correct the pattern, or give the rule required: false", name,
                         rule.matcher.has_matched() ? " but in the baseline" : "")});
        continue;
      }
      if (is_whole_share(rule))
        rule.options.reject(
            "this rule matches the whole baseline, whose share cannot grow; use compare: runs", "match");
      for (const std::string_view kind : limit_names) {
        if (rule.options.is_given(kind)) verdicts.push_back(judge.judge(rule, kind));
      }
    }
    for (Verdict& verdict : verdicts) {
      if (context_.profile.has_estimated_stacks()) verdict.sentence += " (stacks are estimates)";
      if (verdict.outcome == Outcome::over) context_.notes.breaches.push_back(verdict.sentence);
      if (verdict.outcome == Outcome::unsure)
        context_.notes.warn("the budget is unsure: " + verdict.sentence);
    }
    write_verdicts(verdicts, context_.options.text("format"), context_.out);
  }

 private:
  void require_enough_runs() const {
    const std::uint64_t least = context_.options.integer("min_baseline_runs");
    if (context_.baseline_inputs >= least) return;
    context_.options.reject(fmt::format("the budget needs {} of the baseline, and has {}",
                                        count_of(least, "run"), context_.baseline_inputs),
                            "min_baseline_runs");
  }

  [[nodiscard]] bool is_whole_share(const Rule& rule) const {
    const Runs& runs = tally_.runs();
    return runs.compare() == Compare::share && rule.options.is_given("increase") &&
           rule.total_before.value == runs.whole(true).value;
  }

  WriterContext context_;
  Tally tally_;
};

void check(const Options& options) {
  for (const Options& rule : options.records("rules")) {
    if (std::ranges::none_of(limit_names, [&](auto name) { return rule.is_given(name); }))
      rule.reject("a rule needs a limit: self, total or increase");
  }
}

Needs needs_of(const Options& options) {
  const std::vector<Options>& rules = options.records("rules");
  Needs needs = needs_to_compare(options);
  needs.order = Order::calls;
  // If `compare` asks for runs, the limits apply to the mean run even without a baseline.
  if (needs.runs != Needs::Runs::merged && options.is_given("compare")) needs.runs = Needs::Runs::apart;
  for (const Options& rule : rules) {
    needs.add(FrameMatcher::needs(rule));
    if (rule.is_given("increase")) needs.baseline = Needs::Baseline::required;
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
                     {.name = "min_baseline_runs",
                      .type = OptionType::integer,
                      .default_value = "0",
                      .help = "Refuse a baseline of fewer inputs, as few runs leave small increases unsure."},
                     {.name = "format",
                      .type = OptionType::choice,
                      .default_value = "text",
                      .help = "For a terminal, a pull request or a CI system.",
                      .choices = {"text", "markdown", "junit"},
                      .shapes_result = false}},
                .check = budget::check,
                .is_gate = true},
      .endings = {},
      .needs = budget::needs_of,
      .make = [](const WriterContext& context) { return std::make_unique<budget::BudgetWriter>(context); }};
}

}  // namespace stackpipe
