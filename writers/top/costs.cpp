// The columns and the advice for a profile without a baseline.

#include <map>

#include "writers/top/statistics.hpp"
#include "writers/top/table_maker.hpp"

namespace stackpipe::top {

std::pair<double, double> TableMaker::self_interval(const Function& f) const {
  if (context_.metric == 0) return sample_interval(f);
  return weighted_interval({f.now.self().value.to_double(), f.now.self().sum_of_squares()},
                           {totals_.whole().value.to_double(), all_squares_});
}

std::pair<double, double> TableMaker::sample_interval(const Function& f) const {
  return wilson_interval(f.now.self().samples.to_double(), totals_.whole().samples.to_double());
}

void TableMaker::add_costs() {
  // The values are sorted because a sum of doubles depends on the order of its terms.
  std::map<double, std::size_t> squares;
  for (const Function& function : totals_.functions()) ++squares[function.now.self().sum_of_squares()];
  for (const auto& [square, count] : squares) all_squares_ += square * static_cast<double>(count);

  add("self", "self", [&](const Function& f) { return amount(f.now.self().value); });
  add("self_share", "self %", [&](const Function& f) { return format_.share(f.now.self().value); });
  add("total", "total", [&](const Function& f) { return amount(f.now.total().value); });
  add("total_share", "total %", [&](const Function& f) { return format_.share(f.now.total().value); });
  if (has_calls_) add_calls();
  const bool knows_time = totals_.clock().knows_time();
  if (knows_time) {
    const auto seconds = [](Value value) { return Cell{format_amount(value, "s"), value.to_string()}; };
    add("self_seconds", totals_.clock().metric_is_time() ? "" : "self time",
        [&](const Function& f) { return seconds(f.now.self().seconds); });
    add("total_seconds", "", [&](const Function& f) { return seconds(f.now.total().seconds); });
  }
  if (!is_sampled_) return;
  add("self_share_ci95", knows_time ? "" : "self, 95% sure", [&](const Function& f) {
    const auto edges = self_interval(f);
    return Cell{fmt::format("{:.1f}-{:.1f}%", 100 * edges.first, 100 * edges.second), interval(edges, 1)};
  });
  if (!knows_time) return;
  const bool is_of_shown_cost = context_.metric == 0 || totals_.clock().metric_is_time();
  add("self_seconds_ci95", is_of_shown_cost ? "self, 95% sure" : "self time, 95% sure",
      [&](const Function& f) {
        // Unless the metric is a time, seconds come from the number of samples.
        const auto edges = totals_.clock().metric_is_time() ? self_interval(f) : sample_interval(f);
        const double whole = totals_.whole().seconds.to_double();
        return Cell{fmt::format("{} to {}", format_duration(edges.first * whole * billion),
                                format_duration(edges.second * whole * billion)),
                    interval(edges, whole)};
      });
}

void TableMaker::advise_on_costs() {
  const Amount& whole = totals_.whole();
  const std::vector<const Function*> first = worst(1, "self", is_code);
  if (first.empty() || first[0]->now.self().value.is_zero()) return;
  const Function& hottest = *first[0];
  const double part = hottest.now.self().value.share_of(whole.value);
  std::string sentence = fmt::format("{} takes {} by itself. Removing all of that would ",
                                     quoted_name(hottest), format_share(part));
  const bool is_speed =
      !bytes_in(unit_) && (totals_.clock().knows_time() || (context_.metric == 0 && unit_ != "records") ||
                           unit_.ends_with("cycles"));
  if (is_speed && part < 1) {
    sentence += fmt::format("make this work at most {:.2f} times as fast.", 1 / (1 - part));
  } else {
    sentence += fmt::format("save at most {}.", spell_(hottest.now.self().value));
  }
  table_.advice.push_back(sentence);
  // With fewer samples, the hottest function's self cost is uncertain by more than a quarter.
  constexpr std::uint64_t enough_samples = 60;
  if (is_sampled_ && !hottest.now.self().samples.is_zero() &&
      hottest.now.self().samples < Value::whole(enough_samples)) {
    table_.advice.push_back(
        fmt::format("Caution: that rests on only {}, too few to be sure of the order. Record for longer, "
                    "or at a higher frequency.",
                    format_amount(hottest.now.self().samples, "samples")));
  }
}

}  // namespace stackpipe::top
