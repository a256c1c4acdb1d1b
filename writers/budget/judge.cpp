#include "writers/budget/judge.hpp"

#include <fmt/core.h>

#include <cmath>
#include <span>

#include "core/text/escape.hpp"

namespace stackpipe::budget {
namespace {

/// Rounds an estimate to nanoseconds, or else to hundredths.
Value rounded(double number, bool is_seconds) {
  const long double billionths = is_seconds ? std::round(number * 1e9L) : std::round(number * 100.0L) * 1e7L;
  return Value::from_billionths(static_cast<Int128>(billionths));
}

}  // namespace

Judge::Judge(const WriterContext& context, const Tally& tally)
    : context_(context), tally_(tally), runs_(tally.runs()), unit_(context.profile.unit_of(context.metric)) {}

Verdict Judge::judge(Rule& rule, std::string_view kind) const {
  const bool is_increase = kind == "increase";
  const Quantity limit = parse_quantity(rule.options.text(kind)).value();
  // Samples taken at different frequencies are comparable only as time.
  const bool grows_in_time =
      is_increase && limit.unit == "%" && context_.metric == 0 && runs_.clock().knows_time();
  const bool in_seconds = grows_in_time || nanoseconds_in(limit.unit);
  const Finding finding = is_increase && runs_.compare() != Compare::sum
                              ? weigh_runs(rule, limit, in_seconds)
                              : weigh_totals(rule, kind, limit, in_seconds);
  Verdict verdict{rule.options.text("match"), fmt::format("{} {}", kind, rule.options.text(kind)),
                  finding.outcome};
  verdict.sentence = fmt::format("{}: {} is {}, and the limit is {}{}", in_quotes(verdict.rule), kind,
                                 finding.figures, printable(rule.options.text(kind)), finding.remark);
  if (finding.outcome == Outcome::over) verdict.paths = paths_to_blame(rule, kind == "self", in_seconds);
  return verdict;
}

/// Returns up to three call paths: those that grew most, or else the largest.
std::vector<std::string> Judge::paths_to_blame(Rule& rule, bool only_self, bool in_seconds) const {
  std::vector<CallPath> paths = tally_.paths_of(rule, only_self, in_seconds);
  const auto has_grown = [](const CallPath& path) {
    constexpr double rounding_error = 1e-9;
    return path.now - path.before > path.now * rounding_error;
  };
  const bool shows_growth = context_.profile.has_baseline() && std::ranges::any_of(paths, has_grown);
  const auto blame = [&](const CallPath& path) { return shows_growth ? path.now - path.before : path.now; };
  std::erase_if(paths, [&](const CallPath& path) { return shows_growth ? !has_grown(path) : path.now == 0; });
  std::ranges::stable_sort(paths, std::greater(), blame);
  std::vector<std::string> lines;
  for (const CallPath& path : std::span(paths).first(std::min<std::size_t>(paths.size(), 3)))
    lines.push_back(signed_amount(blame(path), in_seconds).substr(shows_growth ? 0 : 1) + " in " + path.text);
  return lines;
}

/// Checks a limit with exact arithmetic on sums. If inputs are runs, the limit applies to the mean run.
Judge::Finding Judge::weigh_totals(const Rule& rule, std::string_view kind, const Quantity& limit,
                                   bool in_seconds) const {
  const bool is_increase = kind == "increase";
  const Amount& now = kind == "self" ? rule.self : rule.total;
  const Value whole = runs_.whole(false).value;
  const Value to = now.in(in_seconds);
  const Value from = is_increase ? rule.total_before.in(in_seconds) : Value{};
  const std::size_t runs = runs_.count(false);

  const AmountFormat show(in_seconds ? "s" : unit_);
  std::string figures = fmt::format(
      "{} ({})",
      runs == 1 ? show(to) : show(rounded(to.to_double() / static_cast<double>(runs), in_seconds)) + " a run",
      format_share(now.value.share_of(whole)));
  if (is_increase)
    figures = fmt::format("{} (from {} to {})", describe_change(from, to), show(from), show(to));

  const Int128 measured = (to - from).billionths();
  // long double is precise enough that 30 of 100 does not count as over 30%.
  const auto base = static_cast<long double>((is_increase ? from : whole).billionths());
  const bool is_over = limit.unit == "%"
                           ? static_cast<long double>(measured) * 100 * billion >
                                 base * static_cast<long double>(limit.number.billionths)
                           : measured > amount_of(limit, rule.options, kind).billionths() * runs;
  return {is_over ? Outcome::over : Outcome::ok, figures};
}

Judge::Finding Judge::weigh_runs(const Rule& rule, const Quantity& limit, bool in_seconds) const {
  const Runs::Sides sides = runs_.sides(rule.total_by_run, in_seconds);
  const double from = sides.before.mean();
  const bool is_share = limit.unit == "%";
  const Change change = Noise(runs_, rule.others, in_seconds).change_of(rule.total_by_run, is_share);
  const bool is_ratio = change.plain.is_ratio();
  const double risk = risk_for(rule);

  const auto describe = [&](const Growth& growth, const std::string& more) {
    const auto spell = [&](double amount) {
      return is_ratio ? fmt::format("{:+.1f}%", 100 * amount) : signed_amount(amount, in_seconds);
    };
    return fmt::format("{} ({} to {}{})", spell(growth.estimate()), spell(growth.least(risk / 2)),
                       spell(growth.most(risk / 2)), more);
  };
  const AmountFormat show(in_seconds ? "s" : unit_);
  std::string figures = describe(
      change.plain, fmt::format("; from {}{} to {} a run, in {} before and {} after",
                                runs_.scales_baseline() ? "a scaled " : "", show(rounded(from, in_seconds)),
                                show(rounded(sides.after.mean(), in_seconds)),
                                count_of(runs_.count(true), "run"), runs_.count(false)));

  const double share = Value::from_billionths(limit.number.billionths).to_double() / 100;
  const double allowed = is_share ? share * from : amount_of(limit, rule.options, "increase").to_double();
  // The slack keeps rounding errors from failing a value that is exactly at the limit.
  constexpr double slack = 1 + 1e-9;
  const double bound = is_ratio ? (1 + share) * slack - 1 : (from + allowed) * slack - from;
  if (change.plain.estimate() <= bound) return {Outcome::ok, figures};
  if (change.at_equal_pace)
    figures += fmt::format(", or {} beyond the other functions' {:+.1f}%",
                           describe(*change.at_equal_pace, ""), 100 * change.pace);
  if (change.exceeds(bound, risk)) return {Outcome::over, figures};
  return {Outcome::unsure, figures, advice_when_unsure(change, bound, risk)};
}

std::string Judge::advice_when_unsure(const Change& change, double bound, double risk) const {
  std::optional<std::size_t> needed = change.plain.inputs_to_exceed(bound, risk / 2);
  if (const auto paced =
          change.at_equal_pace ? change.at_equal_pace->inputs_to_exceed(bound, risk / 2) : std::nullopt)
    needed = std::min(*paced, needed.value_or(*paced));
  if (!needed) return "; that is too close to the limit for 1,000 runs to tell";
  return fmt::format("; there are too few runs to tell, and about {} a side would do",
                     std::max(*needed, std::min(runs_.count(true), runs_.count(false)) + 1));
}

/// The rules share the 5% chance of a false alarm. Rules added to a locked budget do not reduce the share of
/// its own rules, because adding enough of them would loosen the budget.
double Judge::risk_for(const Rule& rule) const {
  const auto sharers = std::ranges::count_if(context_.options.records("rules"), [&](const Options& other) {
    return other.is_given("increase") && (rule.options.flag("added") || !other.flag("added"));
  });
  return 0.05 / static_cast<double>(sharers);
}

std::string Judge::signed_amount(double change, bool in_seconds) const {
  return (change < 0 ? "-" : "+") +
         format_amount(rounded(std::abs(change), in_seconds), in_seconds ? "s" : unit_);
}

/// Converts a limit to seconds if it is a duration, and else to the metric's unit.
Value Judge::amount_of(const Quantity& limit, const Options& rule, std::string_view kind) const {
  const Value number = Value::from_billionths(limit.number.billionths);
  if (limit.unit.empty()) return number;
  if (const auto nanoseconds = nanoseconds_in(limit.unit); nanoseconds && runs_.clock().knows_time())
    return Value::from_billionths(duration_of(number, *nanoseconds));
  if (const auto bytes = bytes_in(limit.unit); bytes && bytes_in(unit_)) {
    return Value::from_billionths(duration_of(number, *bytes) * billion / bytes_in(unit_).value_or(1));
  }
  rule.reject(fmt::format("the limit is in {}, but the profile is in {}; give a share, or every reader's "
                          "frequency for a time",
                          printable(limit.unit), printable(unit_)),
              kind);
}

}  // namespace stackpipe::budget
