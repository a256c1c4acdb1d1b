#include <algorithm>

#include "filters/builtin.hpp"
#include "filters/shared/stack_map.hpp"

namespace stackpipe {
namespace {

enum class PositionId : std::uint32_t { root = 0 };

class MinSamples final : public Filter {
 public:
  MinSamples(const Options& options, ProfileTables& profile)
      : profile_(profile),
        count_(Value::whole(options.integer("count"))),
        by_position_(options.text("by") == "position"),
        truncate_(options.text("gaps") == "truncate"),
        position_of_(profile, PositionId::root),
        results_(profile, {StackId::empty, false}) {
    // One record of a heap profile or a call graph may hold most of the total.
    const auto merges_amounts = [](const Source& source) {
      return source.timing == Timing::none && source.event.counting == Counting::records;
    };
    if (profile.default_metric != 0 && !options.flag("records") &&
        std::ranges::any_of(profile.sources_of(profile.default_metric), merges_amounts))
      options.reject(
          "the input does not tell how many samples lie behind a record, so min_samples could remove its "
          "largest; to count records all the same, set records: true");
  }

  void survey(const Sample& sample) override {
    if (by_position_) {
      const PositionId position = position_of(sample.stack);
      position_counts_.resize(positions_.size());
      position_counts_[index_of(position)] += sample.count();
      return;
    }
    ++surveyed_;
    for (StackId stack = sample.stack; stack != StackId::empty; stack = profile_.stacks.parent(stack)) {
      Function& function = functions_[name_at(stack)];
      if (std::exchange(function.last_seen_in, surveyed_) != surveyed_) function.count += sample.count();
    }
  }

  void push(const Sample& sample, Outlet& out) override {
    if (!std::exchange(has_totals_, true)) add_up_positions();
    out.pass(sample,
             results_.get(sample.stack, [&](Result caller, StackId stack) { return extend(caller, stack); })
                 .stack);
  }

 private:
  struct Function {
    Value count;
    std::uint64_t last_seen_in = 0;
  };

  struct Result {
    StackId stack;
    bool is_cut;
  };

  [[nodiscard]] TextId name_at(StackId stack) const {
    return profile_.symbols.name_id(profile_.stacks.key(stack));
  }

  PositionId position_of(StackId stack) {
    return position_of_.get(
        stack, [&](PositionId caller, StackId callee) { return positions_.child(caller, name_at(callee)); });
  }

  void add_up_positions() {
    for (std::size_t position = position_counts_.size(); position-- > 1;) {
      position_counts_[index_of(positions_.parent(id_at<PositionId>(position)))] +=
          position_counts_[position];
    }
  }

  Result extend(Result caller, StackId stack) {
    if (caller.is_cut) return caller;
    const Value seen =
        by_position_ ? position_counts_[index_of(position_of(stack))] : functions_[name_at(stack)].count;
    if (seen < count_) return {caller.stack, truncate_};
    return {profile_.stacks.child(caller.stack, profile_.stacks.key(stack)), false};
  }

  ProfileTables& profile_;
  Value count_;
  bool by_position_;
  bool truncate_;

  IdMap<TextId, Function> functions_;
  std::uint64_t surveyed_ = 0;

  PrefixTree<PositionId, TextId> positions_;
  StackMap<PositionId> position_of_;
  std::vector<Value> position_counts_;
  bool has_totals_ = false;

  StackMap<Result> results_;
};

}  // namespace

FilterType min_samples_filter() {
  return {
      .about =
          {.name = "min_samples",
           .summary = "Removes frames that appear in few samples of the whole input",
           .example = "min_samples: {count: 5, gaps: truncate}",
           .options =
               {{.name = "count",
                 .type = OptionType::integer,
                 .default_value = "2",
                 .help = "The samples that a frame must appear in. Recursion counts once.",
                 .least = 1},
                {.name = "by",
                 .type = OptionType::choice,
                 .default_value = "function",
                 .help = "Count a function wherever it is called, or each call path apart.",
                 .choices = {"function", "position"}},
                {.name = "gaps",
                 .type = OptionType::choice,
                 .default_value = "splice",
                 .help = "Hand a removed function's callees to its caller, or cut the stack there.",
                 .choices = {"splice", "truncate"}},
                {.name = "records",
                 .type = OptionType::flag,
                 .default_value = "false",
                 .help =
                     "Count each record as a sample, in a heap profile or a call graph, which has none."}}},
      .needs = always({.survey = true, .counts = true}),
      .make = make_filter<MinSamples>,
      .advice_for_calls = min_duration_advice};
}

}  // namespace stackpipe
