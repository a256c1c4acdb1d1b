// The columns and the advice for a comparison.

#include "writers/top/table_maker.hpp"

namespace stackpipe::top {
namespace {

/// A function is new or gone only if it does not run at all on the other side.
std::string change_in_words(const Function& f, Value from, Value to) {
  const bool is_on_both_sides = !f.before().total().value.is_zero() && !f.now.total().value.is_zero();
  if (!is_on_both_sides || from.is_zero() == to.is_zero()) return describe_change(from, to);
  return from.is_zero() ? "from 0" : "-100.0%";
}

}  // namespace

Cell TableMaker::change(Value from, Value to) const {
  return {(to > from   ? "+"
           : to < from ? "-"
                       : "") +
              amount(magnitude(to - from)).shown,
          (to - from).to_string()};
}

bool TableMaker::is_significant(const Function& f) const {
  return noise_.band_of(totals_.by_run(f, sort_ == "self"), f.name.name).is_exceeded;
}

void TableMaker::add_changes() {
  require_equal_periods(context_);
  const Amount whole_before = mean_whole(true);
  table_.facts.emplace_back("total_before", Json::verbatim(whole_before.value.to_string()));
  if (runs_.compare() != Compare::sum) {
    table_.facts.emplace_back("runs", runs_.count(false));
    table_.facts.emplace_back("runs_before", runs_.count(true));
  }
  table_.title = fmt::format("From {} to {}{}: {}{}", describe_whole(whole_before), table_.title,
                             runs_.in_words().empty() ? "" : ", as " + runs_.in_words(),
                             describe_change(whole_before.value, mean_whole(false).value),
                             runs_.scales_baseline() ? ". The baseline is scaled to the same total." : "");
  for (const auto& [key, part] : {std::pair("self", &Figures::self), std::pair("total", &Figures::total)}) {
    const std::string name = key;
    const bool is_sorted_by = (name == "self") == (sort_ == "self");
    const auto from = [&, part = part](const Function& f) {
      return weights_.of_before((f.before().*part)().value);
    };
    const auto to = [&, part = part](const Function& f) { return weights_.of_now((f.now.*part)().value); };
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
    add("calls_before", "calls before", [&](const Function& f) { return mean_calls(f.before(), true); });
    add("per_call_before", sort_ == "per_call" ? "per call before" : "",
        [&](const Function& f) { return amount(per_call(f.before())); });
    add_calls();
  }
  if (runs_.shows_noise()) add_run_noise();
  if (runs_.knows_noise())
    add("significant", "beyond noise", [&](const Function& f) {
      return is_significant(f) ? Cell{"yes", "true"} : Cell{"no", "false"};
    });
}

void TableMaker::add_run_noise() {
  const auto edges_of = [](const Growth& growth) {
    return std::pair(growth.least(Growth::risk_of_95), growth.most(Growth::risk_of_95));
  };
  const auto spell = [&](double edge, bool is_ratio) {
    if (is_ratio) return fmt::format("{:+.1f}%", 100 * edge);
    return (edge < 0 ? "-" : "+") + amount(Value::whole(1).scaled(std::abs(edge))).shown;
  };
  add("change_ci95", sort_ == "self" ? "self change, 95% sure" : "change, 95% sure", [&](const Function& f) {
    const Growth growth = noise_.change_of(totals_.by_run(f, sort_ == "self"), true, f.name.name).plain;
    const auto edges = edges_of(growth);
    const Value before = weights_.of_before((sort_ == "self" ? f.before().self() : f.before().total()).value);
    return Cell{spell(edges.first, growth.is_ratio()) + " to " + spell(edges.second, growth.is_ratio()),
                interval(edges, growth.is_ratio() ? before.to_double() : 1)};
  });
}

std::string TableMaker::noise_in_words() const {
  const auto count = static_cast<std::uint64_t>(
      std::ranges::count_if(totals_.functions(), [&](const Function& f) { return is_significant(f); }));
  const std::string noise = runs_.compare() == Compare::sum ? "sampling noise" : "the noise between runs";
  if (count > 0) return count_of(count, "function") + " changed by more than " + noise + '.';
  return "No function changed by more than " + noise + ". More or longer runs would show smaller changes.";
}

void TableMaker::advise_on_changes() {
  for (const Function* f : worst(1, "self", is_code)) {
    const Value from = weights_.of_before(f->before().self().value);
    const Value to = weights_.of_now(f->now.self().value);
    if (from == to) continue;
    table_.advice.push_back(fmt::format("{} changed most by itself: from {} to {}, {}.", quoted_name(*f),
                                        spell_(from), spell_(to), change_in_words(*f, from, to)));
  }
  if (runs_.knows_noise()) {
    table_.advice.push_back(noise_in_words());
  } else if (!has_calls_) {
    table_.advice.emplace_back(
        "The input does not tell how many samples lie behind it, so noise cannot be told from change.");
  }
  constexpr double least_worth_telling = 0.05;
  if (const std::optional<double> pace = noise_.pace(); pace && std::abs(*pace) >= least_worth_telling)
    table_.advice.push_back(fmt::format(
        "The median function changed by {:+.1f}%, which may be the machine's doing.", 100 * *pace));
}

}  // namespace stackpipe::top
