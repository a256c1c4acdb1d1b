// The columns and the advice for a comparison.

#include "writers/top/statistics.hpp"
#include "writers/top/table_maker.hpp"

namespace stackpipe::top {
namespace {

/// A function is new or gone only if it does not run at all on the other side.
std::string change_in_words(const Function& f, Value from, Value to) {
  const bool is_on_both_sides = !f.before().total.value.is_zero() && !f.now.total.value.is_zero();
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

std::optional<Growth> TableMaker::growth_of(const Function& f) const {
  return f.by_run ? runs_.growth(sort_ == "self" ? f.by_run->self : f.by_run->total, true) : std::nullopt;
}

bool TableMaker::is_significant(const Function& f) const {
  if (const std::optional<Growth> growth = growth_of(f)) return growth->exceeds_noise();
  const auto part = sort_ == "self" ? &Figures::self : &Figures::total;
  const Amount& from = f.before().*part;
  const Amount& to = f.now.*part;
  const auto estimate = [](Value value, const Amount& own, const Amount& whole) {
    return Estimate{value.to_double(), own.effective_samples(), own.samples.share_of(whole.samples)};
  };
  return exceeds_noise(estimate(weights_.of_before(from.value), from, totals_.whole_before()),
                       estimate(to.value, to, totals_.whole()), runs_.scales_baseline(),
                       totals_.functions().size());
}

void TableMaker::add_changes() {
  const Amount whole_before = mean_whole(true);
  table_.facts.emplace_back("total_before", Json::verbatim(whole_before.value.to_string()));
  if (runs_.compare() != Compare::sum) {
    table_.facts.emplace_back("runs", runs_.count(false));
    table_.facts.emplace_back("runs_before", runs_.count(true));
  }
  table_.title = fmt::format("From {} to {}{}: {}{}", describe_whole(whole_before), table_.title,
                             runs_.compare() == Compare::sum ? "" : ", as " + runs_.in_words(),
                             describe_change(whole_before.value, mean_whole(false).value),
                             runs_.scales_baseline() ? ". The baseline is scaled to the same total." : "");
  for (const auto& [key, part] : {std::pair("self", &Figures::self), std::pair("total", &Figures::total)}) {
    const std::string name = key;
    const bool is_sorted_by = (name == "self") == (sort_ == "self");
    const auto from = [&, part = part](const Function& f) {
      return weights_.of_before((f.before().*part).value);
    };
    const auto to = [&, part = part](const Function& f) { return weights_.of_now((f.now.*part).value); };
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
  if (is_sampled_ || runs_.shows_noise())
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
    const std::optional<Growth> growth = growth_of(f);
    if (!growth) return Cell{};
    const auto edges = edges_of(*growth);
    const Value before = weights_.of_before((sort_ == "self" ? f.before().self : f.before().total).value);
    return Cell{spell(edges.first, growth->is_ratio()) + " to " + spell(edges.second, growth->is_ratio()),
                interval(edges, growth->is_ratio() ? before.to_double() : 1)};
  });
}

std::string TableMaker::noise_in_words() const {
  const auto count = static_cast<std::uint64_t>(
      std::ranges::count_if(totals_.functions(), [&](const Function& f) { return is_significant(f); }));
  if (runs_.shows_noise()) {
    return count == 0
               ? "No function changed by more than the noise between runs."
               : count_of(count, "function") +
                     " changed by more than the noise between runs. Of those that did not change, up to "
                     "one in twenty seems to.";
  }
  return count == 0 ? "No function changed by more than sampling noise. A longer recording would show "
                      "smaller changes."
                    : count_of(count, "function") + " changed by more than sampling noise.";
}

void TableMaker::advise_on_changes() {
  for (const Function* f : worst(1, "self", is_code)) {
    const Value from = weights_.of_before(f->before().self.value);
    const Value to = weights_.of_now(f->now.self.value);
    if (from == to) continue;
    table_.advice.push_back(fmt::format("{} changed most by itself: from {} to {}, {}.", quoted_name(*f),
                                        spell_(from), spell_(to), change_in_words(*f, from, to)));
  }
  if (is_sampled_ || runs_.shows_noise()) {
    table_.advice.push_back(noise_in_words());
  } else if (!has_calls_) {
    table_.advice.emplace_back(
        "The input does not tell how many samples lie behind it, so noise cannot be told from change.");
  }
  if (runs_.compare() != Compare::sum && !runs_.shows_noise())
    table_.advice.emplace_back("One run a side does not show the noise between runs; give five.");
}

}  // namespace stackpipe::top
