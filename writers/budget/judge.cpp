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

Judge::Judge(const WriterContext& context, const Tally& tally, const Options& rule, std::string_view kind,
             const SelfCosts& others)
    : context_(context),
      tally_(tally),
      runs_(tally.runs()),
      rule_(rule),
      kind_(kind),
      limit_(parse_quantity(rule.text(kind)).value()),
      // Samples taken at different frequencies are comparable only as time.
      in_seconds_(nanoseconds_in(limit_.unit) || (kind == "increase" && limit_.unit == "%" &&
                                                  context.metric == 0 && runs_.clock().knows_time())),
      unit_(in_seconds_ ? "s" : context.profile.unit_of(context.metric)) {
  if (kind == "increase" && runs_.compare() != Compare::sum) noise_.emplace(runs_, others, in_seconds_);
}

Judge::Finding Judge::weigh(const Costs& costs, double risk, std::string_view function) const {
  return noise_ ? weigh_runs(costs, risk, function) : weigh_totals(costs);
}

std::pair<double, double> Judge::means_of(const Costs& costs) const {
  const Runs::Sides sides = runs_.sides(costs.total_by_run, in_seconds_);
  return {sides.before.mean(), sides.after.mean()};
}

Verdict Judge::verdict_on(const std::string& subject, const Finding& finding,
                          const Tally::Test& is_match) const {
  Verdict verdict{.rule = rule_.text("match"),
                  .kind = std::string(kind_),
                  .limit = printable(rule_.text(kind_)),
                  .outcome = finding.outcome,
                  .figures = finding.exact_figures};
  verdict.sentence = fmt::format("{}: {} is {}, and the limit is {}{}", subject, kind_, finding.figures,
                                 verdict.limit, finding.remark);
  verdict.figures.emplace_back("unit", unit_);
  if (finding.outcome != Outcome::ok) verdict.place = tally_.place_of(is_match);
  if (finding.outcome == Outcome::over) verdict.paths = paths_to_blame(is_match);
  return verdict;
}

/// Returns up to three call paths: those that grew most, or else the largest.
std::vector<std::string> Judge::paths_to_blame(const Tally::Test& is_match) const {
  std::vector<CallPath> paths = tally_.paths_of(is_match, kind_ == "self", in_seconds_);
  const auto has_grown = [](const CallPath& path) {
    constexpr double rounding_error = 1e-9;
    return path.now - path.before > path.now * rounding_error;
  };
  const bool shows_growth = context_.profile.has_baseline() && std::ranges::any_of(paths, has_grown);
  const auto blame = [&](const CallPath& path) { return shows_growth ? path.now - path.before : path.now; };
  std::erase_if(paths, [&](const CallPath& path) { return shows_growth ? !has_grown(path) : path.now == 0; });
  // As floats, amounts that differ only by the order of their sums are equal.
  std::ranges::stable_sort(paths, std::greater(),
                           [&](const CallPath& path) { return static_cast<float>(blame(path)); });
  std::vector<std::string> lines;
  for (const CallPath& path : std::span(paths).first(std::min<std::size_t>(paths.size(), 3)))
    lines.push_back(signed_amount(blame(path)).substr(shows_growth ? 0 : 1) + " in " + path.text);
  return lines;
}

/// Checks a limit with exact arithmetic on sums. If inputs are runs, the limit applies to the mean run.
Judge::Finding Judge::weigh_totals(const Costs& costs) const {
  const bool is_increase = kind_ == "increase";
  const Amount& now = kind_ == "self" ? costs.self : costs.total;
  const Value whole = runs_.whole(false).value;
  const Value to = now.in(in_seconds_);
  const Value from = is_increase ? costs.total_before.in(in_seconds_) : Value{};
  const std::size_t runs = runs_.count(false);

  const AmountFormat show(unit_);
  std::string figures = fmt::format(
      "{} ({})",
      runs == 1 ? show(to)
                : show(rounded(to.to_double() / static_cast<double>(runs), in_seconds_)) + " a run",
      format_share(now.value.share_of(whole)));
  if (is_increase)
    figures = fmt::format("{} (from {} to {})", describe_change(from, to), show(from), show(to));

  const Int128 measured = (to - from).billionths();
  // long double is precise enough that 30 of 100 does not count as over 30%.
  const auto base = static_cast<long double>((is_increase ? from : whole).billionths());
  const bool is_over = limit_.unit == "%" ? static_cast<long double>(measured) * 100 * billion >
                                                base * static_cast<long double>(limit_.number.billionths)
                                          : measured > limit_as_amount().billionths() * runs;
  const Value mean = runs == 1 ? to : rounded(to.to_double() / static_cast<double>(runs), in_seconds_);
  return {is_over ? Outcome::over : Outcome::ok,
          figures,
          "",
          {{"before", Json::verbatim(from.to_string()).only_if(is_increase)},
           {"amount", Json::verbatim(mean.to_string())},
           {"share", now.value.share_of(whole)}}};
}

Judge::Finding Judge::weigh_runs(const Costs& costs, double risk, std::string_view function) const {
  const auto [from, to] = means_of(costs);
  const bool is_share = limit_.unit == "%";
  const Change change = noise_.value().change_of(costs.total_by_run, is_share, function);
  const bool is_ratio = change.plain.is_ratio();

  const auto describe = [&](const Growth& growth, const std::string& more) {
    const auto spell = [&](double amount) {
      return is_ratio ? fmt::format("{:+.1f}%", 100 * amount) : signed_amount(amount);
    };
    return fmt::format("{} ({} to {}{})", spell(growth.estimate()), spell(growth.least(risk / 2)),
                       spell(growth.most(risk / 2)), more);
  };
  const AmountFormat show(unit_);
  std::string figures = describe(
      change.plain, fmt::format("; from {}{} to {} {}, in {} before and {} after",
                                runs_.scales_baseline() ? "a scaled " : "", show(rounded(from, in_seconds_)),
                                show(rounded(to, in_seconds_)),
                                context_.options.is_given("pair_by")
                                    ? "for a run of each " + printable(context_.options.text("pair_by"))
                                    : "a run",
                                count_of(runs_.count(true), "run"), runs_.count(false)));

  const double share = Value::from_billionths(limit_.number.billionths).to_double() / 100;
  const double allowed = is_share ? share * from : limit_as_amount().to_double();
  // The slack keeps rounding errors from failing a value that is exactly at the limit.
  constexpr double slack = 1 + 1e-9;
  const double bound = is_ratio ? (1 + share) * slack - 1 : (from + allowed) * slack - from;
  const double scale = is_ratio ? from : 1;
  const auto exact = [&](double amount) { return Json::verbatim(rounded(amount, in_seconds_).to_string()); };
  const Json::Members exact_figures{
      {"before", exact(from)},
      {"amount", exact(to)},
      {"change_interval", Json::array({exact(scale * change.plain.least(risk / 2)),
                                       exact(std::min(1e20, scale * change.plain.most(risk / 2)))},
                                      Json::spaced)}};
  if (change.plain.estimate() <= bound) return {Outcome::ok, figures, "", exact_figures};
  if (change.at_equal_pace)
    figures += fmt::format(", or {} beyond the other functions' {:+.1f}%",
                           describe(*change.at_equal_pace, ""), 100 * change.pace);
  if (change.exceeds(bound, risk)) return {Outcome::over, figures, "", exact_figures};
  return {Outcome::unsure, figures, advice_when_unsure(change, bound, risk), exact_figures};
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
double Judge::risk() const {
  const auto sharers = std::ranges::count_if(context_.options.records("rules"), [&](const Options& other) {
    return other.is_given("increase") && (rule_.flag("added") || !other.flag("added"));
  });
  return 0.05 / static_cast<double>(std::max<std::ptrdiff_t>(1, sharers));
}

std::string Judge::signed_amount(double change) const {
  return (change < 0 ? "-" : "+") + format_amount(rounded(std::abs(change), in_seconds_), unit_);
}

/// Converts a limit to seconds if it is a duration, and else to the metric's unit.
Value Judge::limit_as_amount() const {
  const std::string unit = context_.profile.unit_of(context_.metric);
  const Value number = Value::from_billionths(limit_.number.billionths);
  if (limit_.unit.empty()) return number;
  if (const auto nanoseconds = nanoseconds_in(limit_.unit); nanoseconds && runs_.clock().knows_time())
    return Value::from_billionths(duration_of(number, *nanoseconds));
  if (const auto bytes = bytes_in(limit_.unit); bytes && bytes_in(unit)) {
    return Value::from_billionths(duration_of(number, *bytes) * billion / bytes_in(unit).value_or(1));
  }
  rule_.reject(fmt::format("the limit is in {}, but the profile is in {}; give a share, or every reader's "
                           "frequency for a time",
                           printable(limit_.unit), printable(unit)),
               kind_);
}

}  // namespace stackpipe::budget
