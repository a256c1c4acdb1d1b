#include <fmt/core.h>

#include <array>
#include <cmath>

#include "core/text/escape.hpp"
#include "filters/shared/frame_matcher.hpp"
#include "writers/builtin.hpp"
#include "writers/shared/timekeeper.hpp"

namespace stackpipe {
namespace {

constexpr std::array<std::string_view, 3> limit_names{"self", "total", "increase"};

bool is_limit(std::string_view text) {
  const auto limit = parse_quantity(text);
  return limit && limit->number.billionths >= 0 &&
         (limit->unit.empty() || limit->unit == "%" || nanoseconds_in(limit->unit) || bytes_in(limit->unit));
}

struct Amount {
  Value value;
  Value seconds;

  void operator+=(const Amount& other) {
    value += other.value;
    seconds += other.seconds;
  }
};

struct Rule {
  const Options& options;
  FrameMatcher matcher;
  Amount self{};
  Amount total{};
  Amount total_before{};
  bool has_matched = false;  ///< In the profile itself.
};

class BudgetWriter final : public Writer {
 public:
  explicit BudgetWriter(const WriterContext& context)
      : context_(context),
        clock_(context.profile, context.metric),
        unit_(context.profile.unit_of(context.metric)) {
    for (const Options& rule : context.options.records("rules"))
      rules_.push_back({rule, FrameMatcher(rule, context.profile)});
  }

  void write(const Sample& sample) override {
    if (sample.is_absent) return;
    const Amount amount{sample.value(context_.metric), clock_.seconds_in(sample)};
    const bool is_before = context_.profile.source_of(sample.thread).is_baseline;
    if (!is_before) whole_ += amount.value;
    for (Rule& rule : rules_) {
      if (!rule.matcher.matches_any(sample.stack)) continue;
      (is_before ? rule.total_before : rule.total) += amount;
      rule.has_matched = rule.has_matched || !is_before;
      if (!is_before && rule.matcher.matches_leaf(sample.stack)) rule.self += amount;
    }
  }

  void finish() override {
    for (const Rule& rule : rules_) {
      const std::string name = in_quotes(rule.options.text("match"));
      if (!rule.has_matched) {
        context_.notes.warn("the budget rule " + name + " matches nothing" +
                            (rule.matcher.has_matched() ? " but in the baseline" : ""));
      }
      for (const std::string_view kind : limit_names) {
        if (!rule.options.is_given(kind)) continue;
        const auto [is_broken, figures] = judge(rule, kind);
        const std::string verdict = fmt::format("{}: {} is {}, and the limit is {}", name, kind, figures,
                                                printable(rule.options.text(kind)));
        context_.out << (is_broken ? "OVER  " : "ok    ") << verdict << '\n';
        if (is_broken) context_.notes.breaches.push_back(verdict);
      }
    }
  }

 private:
  [[nodiscard]] std::pair<bool, std::string> judge(const Rule& rule, std::string_view kind) const {
    const bool is_increase = kind == "increase";
    const Amount& now = kind == "self" ? rule.self : rule.total;
    const Amount before = is_increase ? rule.total_before : Amount{};
    const Quantity limit = parse_quantity(rule.options.text(kind)).value();
    // Samples taken at two frequencies compare only as time.
    const bool grows_in_time =
        is_increase && limit.unit == "%" && context_.metric == 0 && clock_.knows_time();
    const bool in_seconds = grows_in_time || nanoseconds_in(limit.unit);
    const Value to = in_seconds ? now.seconds : now.value;
    const Value from = in_seconds ? before.seconds : before.value;
    const Value measured = to - from;

    const AmountFormat show(in_seconds ? "s" : unit_);
    std::string figures = fmt::format("{} ({})", show(to), format_share(now.value.share_of(whole_)));
    if (is_increase)
      figures = fmt::format("{} (from {} to {})", describe_change(from, to), show(from), show(to));

    if (limit.unit != "%") return {measured > amount_of(limit, rule.options, kind), figures};
    // In long double, 30 of 100 is not over 30%.
    const auto base = static_cast<long double>((is_increase ? from : whole_).billionths());
    return {static_cast<long double>(measured.billionths()) * 100 * billion >
                base * static_cast<long double>(limit.number.billionths),
            figures};
  }

  /// In seconds for a duration, else in the metric's unit.
  [[nodiscard]] Value amount_of(const Quantity& limit, const Options& rule, std::string_view kind) const {
    const Value number = Value::from_billionths(limit.number.billionths);
    if (limit.unit.empty()) return number;
    if (const auto nanoseconds = nanoseconds_in(limit.unit); nanoseconds && clock_.knows_time())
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
  Timekeeper clock_;
  std::string unit_;
  std::vector<Rule> rules_;
  Value whole_;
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
  for (const Options& rule : rules) {
    needs.add(FrameMatcher::needs(rule));
    needs.add({.baseline = rule.is_given("increase")});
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
  return options;
}

}  // namespace

WriterType budget_writer() {
  return {
      .about = {.name = "budget",
                .summary = "Holds functions to limits, and makes the run exit with 3 if one is passed",
                .example = "budget: {rules: [{match: '^parse', total: 30%}, {match: malloc, self: 200ms}]}",
                .options = {{.name = "rules",
                             .type = OptionType::records,
                             .help = "Each is a pattern with one or more limits.",
                             .is_required = true,
                             .fields = rule_options()}},
                .check = check},
      .endings = {},
      .needs = needs_of,
      .make = [](const WriterContext& context) { return std::make_unique<BudgetWriter>(context); }};
}

}  // namespace stackpipe
