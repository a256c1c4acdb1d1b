#include "writers/budget/each.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>
#include <unordered_map>

#include "core/text/escape.hpp"

namespace stackpipe::budget {
namespace {

struct Function {
  std::string_view name;
  std::array<Value, 2> totals{};  ///< In the profile and in the baseline.
  bool is_matched = false;
  bool is_judged = false;
  std::vector<std::size_t> stacks{};  ///< For a function that is judged, indexes of the tally's stacks.
  std::size_t last_stack = SIZE_MAX;
  std::uint32_t depth = UINT32_MAX;  ///< Of its outermost call.
  std::set<TextId> callers{};        ///< Only for a function that is on one side alone.
  std::string replaces{};            ///< For a new function, one that it is compared with.
  Costs costs{};

  [[nodiscard]] bool is_new() const { return totals[1].is_zero(); }
  [[nodiscard]] bool is_gone() const { return totals[0].is_zero(); }
};

class EachJudge {
 public:
  EachJudge(const WriterContext& context, const Tally& tally, const Options& rule, std::string_view kind)
      : profile_(context.profile),
        tally_(tally),
        rule_(rule),
        kind_(kind),
        judge_(context, tally, rule, kind, tally.self_costs([](StackId) { return true; })) {}

  std::vector<Verdict> judge() {
    pick_functions();
    std::vector<Function*> over;
    std::vector<Function*> unsure;
    for (Function* function : judged_) {
      if (weigh(*function, function->costs, shared_risk_).outcome == Outcome::over) {
        over.push_back(function);
      } else if (is_in_doubt(*function, function->costs)) {
        unsure.push_back(function);
      }
    }
    // A doubt is worth telling only if nothing is certain.
    std::vector<Function*> found = over.empty() ? unsure : over;
    if (kind_ == "increase") found = where_growth_starts(found, over.empty());
    std::ranges::stable_sort(found, std::greater(), [&](const Function* function) {
      const auto [before, after] = judge_.means_of(function->costs);
      return kind_ == "self" ? function->costs.self.value.to_double()
                             : after - (kind_ == "total" ? 0 : before);
    });
    std::vector<Verdict> verdicts;
    verdicts.reserve(found.size());
    for (const Function* function : found) verdicts.push_back(verdict_on(*function));
    if (!verdicts.empty()) return verdicts;
    return {{rule_.text("match"), std::string(kind_), printable(rule_.text(kind_)), Outcome::ok,
             fmt::format("each of {} above {}: no {} is {}over {}", count_of(judged_.size(), "function"),
                         format_share(rule_.number("min_share")), kind_,
                         kind_ == "increase" && tally_.runs().compare() != Compare::sum ? "clearly " : "",
                         printable(rule_.text(kind_)))}};
  }

 private:
  [[nodiscard]] TextId name_at(StackId stack) const {
    return profile_.symbols.name_id(profile_.stacks.key(stack));
  }

  /// Calls `visit` with each function of each of the tally's stacks once, and with its innermost call there.
  template <typename Visit>
  void for_each_call(Visit visit) {
    for (auto& [name, function] : functions_) function.last_stack = SIZE_MAX;
    for (std::size_t index = 0; index < tally_.stacks().size(); ++index) {
      for (StackId at = tally_.stacks()[index].id; at != StackId::empty; at = profile_.stacks.parent(at)) {
        Function& function = functions_[name_at(at)];
        if (std::exchange(function.last_stack, index) != index) visit(function, index, at);
      }
    }
  }

  void pick_functions() {
    const Runs& runs = tally_.runs();
    FrameMatcher matcher(rule_, profile_);
    for_each_call([&](Function& function, std::size_t index, StackId call) {
      if (function.depth == UINT32_MAX)
        function.name = profile_.symbols.frame(profile_.stacks.key(call)).name;
      function.depth = std::min(function.depth, profile_.stacks.depth(call));
      function.is_matched = function.is_matched || matcher.matches_leaf(call);
      for (const auto& [run, amount] : tally_.stacks()[index].by_run)
        function.totals.at(runs.is_baseline(run) ? 1 : 0) += amount.value;
    });
    for (auto& [name, function] : functions_) {
      function.is_judged = function.is_matched && !function.is_gone() && function.name != "(idle)" &&
                           function.totals[0].share_of(runs.whole(false).value) >= rule_.number("min_share");
      if (function.is_judged) judged_.push_back(&function);
    }
    for_each_call([&](Function& function, std::size_t index, StackId call) {
      const StackId caller = profile_.stacks.parent(call);
      if (function.is_gone() || (function.is_judged && function.is_new()))
        function.callers.insert(caller == StackId::empty ? TextId{} : name_at(caller));
      if (function.is_gone() || function.is_judged) function.stacks.push_back(index);
    });
    // Callees come before their callers.
    std::ranges::sort(judged_, {}, [](const Function* of) {
      return std::tuple(of->totals[0], -std::int64_t{of->depth}, of->name);
    });
    std::set<std::vector<std::size_t>> distinct;
    for (Function* function : judged_) {
      if (kind_ == "increase" && function->is_new()) add_predecessors(*function);
      function->costs = costs_of(*function, {});
      distinct.insert(function->stacks);
    }
    // Functions that are always on the stack together are one chance of a false alarm.
    shared_risk_ = judge_.risk() / static_cast<double>(std::max<std::size_t>(1, distinct.size()));
  }

  /// A new function may be an old one under another name. So it is compared with those that its callers no
  /// longer call. If a caller is new too, any caller that is gone may be its earlier name.
  void add_predecessors(Function& function) const {
    const auto is_new_name = [&](TextId name) {
      return functions_.contains(name) && functions_.at(name).is_new();
    };
    const auto is_gone_name = [&](TextId name) {
      return functions_.contains(name) && functions_.at(name).is_gone();
    };
    const bool has_new_caller = std::ranges::any_of(function.callers, is_new_name);
    std::set<std::size_t> stacks(function.stacks.begin(), function.stacks.end());
    std::pair<Value, std::string_view> largest;
    for (const auto& [name, old] : functions_) {
      const auto is_shared = [&](TextId caller) {
        return function.callers.contains(caller) || (has_new_caller && is_gone_name(caller));
      };
      if (!old.is_gone() || std::ranges::none_of(old.callers, is_shared)) continue;
      stacks.insert(old.stacks.begin(), old.stacks.end());
      largest = std::max(largest, {old.totals[1], old.name});
    }
    function.stacks.assign(stacks.begin(), stacks.end());
    function.replaces = largest.second;
  }

  /// The costs of a function's stacks, without those that have any of `others`.
  [[nodiscard]] Costs costs_of(const Function& function, const std::vector<Function*>& others) const {
    std::vector<bool> is_left_out(others.empty() ? 0 : tally_.stacks().size());
    for (const Function* other : others) {
      for (const std::size_t index : other->stacks) is_left_out[index] = true;
    }
    Costs costs;
    for (const std::size_t index : function.stacks) {
      const Tally::Stack& stack = tally_.stacks()[index];
      if (others.empty() || !is_left_out[index])
        tally_.add_to(costs, stack, &functions_.at(name_at(stack.id)) == &function);
    }
    return costs;
  }

  [[nodiscard]] Judge::Finding weigh(const Function& function, const Costs& costs, double risk) const {
    return judge_.weigh(costs, risk, function.name);
  }

  /// Among many functions some are always over the limit by chance. Only those are in doubt that would be
  /// over if they were judged alone, or that grew by half and by more than sampling explains.
  [[nodiscard]] bool is_in_doubt(const Function& function, const Costs& costs) const {
    const Outcome alone = weigh(function, costs, judge_.risk()).outcome;
    if (alone != Outcome::unsure) return alone == Outcome::over;
    const auto [before, after] = tally_.runs().sides(costs.total_by_run);
    const double growth = std::log(after.mean() / before.mean());
    return before.mean() > 0 &&
           growth >
               std::max(std::log(1.5), 4 * std::sqrt(before.sampling_variance + after.sampling_variance));
  }

  /// Growth shows in a function and in all its callers. A function is blamed if it has grown even without the
  /// blamed ones that it calls, or if several of those have grown and it has grown about as much. It then
  /// stands for them.
  [[nodiscard]] std::vector<Function*> where_growth_starts(const std::vector<Function*>& grown,
                                                           bool are_in_doubt) const {
    const auto grows_without = [&](const Function& function, const std::vector<Function*>& others) {
      const Costs costs = costs_of(function, others);
      return are_in_doubt ? is_in_doubt(function, costs)
                          : weigh(function, costs, shared_risk_).outcome == Outcome::over;
    };
    std::vector<Function*> blamed;
    for (Function* function : grown) {
      std::vector<Function*> explained;
      std::ranges::copy_if(blamed, std::back_inserter(explained),
                           [&](const Function* other) { return !grows_without(*other, {function}); });
      if (!grows_without(*function, blamed) &&
          (explained.size() < 2 || !has_grown_alike(*function, explained)))
        continue;
      std::erase_if(blamed, [&](const Function* other) { return std::ranges::count(explained, other) > 0; });
      blamed.push_back(function);
    }
    return blamed;
  }

  /// Whether a function has grown at nearly the rate of the part that is in `callees`.
  [[nodiscard]] bool has_grown_alike(const Function& function, const std::vector<Function*>& callees) const {
    const auto [before, after] = judge_.means_of(function.costs);
    const auto [rest_before, rest_after] = judge_.means_of(costs_of(function, callees));
    const double part_before = before - rest_before;
    return (after - before) * part_before >= 0.8 * (after - rest_after - part_before) * before &&
           (part_before > 0 || before == 0);
  }

  [[nodiscard]] Verdict verdict_on(const Function& function) const {
    const std::string subject =
        in_quotes(function.name) +
        (function.replaces.empty() ? "" : ", in place of " + in_quotes(function.replaces));
    Verdict verdict =
        judge_.verdict_on(subject, weigh(function, function.costs, shared_risk_),
                          [&](StackId stack) { return &functions_.at(name_at(stack)) == &function; });
    verdict.function = printable(function.name);
    return verdict;
  }

  const ProfileTables& profile_;
  const Tally& tally_;
  const Options& rule_;
  std::string_view kind_;
  Judge judge_;
  std::unordered_map<TextId, Function> functions_;
  std::vector<Function*> judged_;
  double shared_risk_ = 0;  ///< One function's part of the rule's chance of a false alarm.
};

}  // namespace

std::vector<Verdict> judge_each(const WriterContext& context, const Tally& tally, const Options& rule,
                                std::string_view kind) {
  return EachJudge(context, tally, rule, kind).judge();
}

}  // namespace stackpipe::budget
