#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "core/model/interned.hpp"
#include "core/text/pattern.hpp"
#include "writers/comparison/noise.hpp"
#include "writers/comparison/runs.hpp"
#include "writers/shared/function_names.hpp"
#include "writers/shared/open_spans.hpp"
#include "writers/top/breakdown.hpp"

namespace stackpipe::top {

struct Figures {
  Amount self;
  Amount total;
  std::uint64_t calls = 0;
  bool is_unfinished = false;
  std::uint64_t last_sample = 0;  ///< The last sample that was added, so that recursion counts once.
};

/// The cost between a function and one caller or callee, or on one of its lines.
struct Part {
  Value self;
  Value total;
  Value total_before;
  std::uint64_t calls = 0;  ///< Set only if a call graph counts calls.
  bool is_logged = false;   ///< A call log has the pair, though perhaps only in calls of length 0.
  std::uint64_t last_sample = 0;
};

struct Details {
  std::map<FunctionId, Part> callers;
  std::map<FunctionId, Part> callees;
  std::map<std::uint32_t, Part> lines;
};

struct FiguresByRun {
  Runs::ByRun self;
  Runs::ByRun total;
};

struct Function {
  FunctionId id;
  const FunctionName& name;
  std::string_view thread;  ///< Empty unless threads are kept apart.
  Figures now{};
  std::unique_ptr<Figures> in_baseline{};  ///< Null without a baseline.
  std::unique_ptr<Details> details{};      ///< Null unless `Settings::detailed` matches the name.
  std::unique_ptr<FiguresByRun> by_run{};  ///< Null unless `Runs::shows_noise`.

  [[nodiscard]] const Figures& before() const {
    static const Figures none;
    return in_baseline ? *in_baseline : none;
  }
  Figures& on_side(bool is_before) { return is_before ? *in_baseline : now; }
};

/// Adds samples up by function.
class FunctionTotals {
 public:
  struct Settings {
    Granularity granularity = Granularity::function;
    bool by_thread = false;
    std::optional<Pattern> detailed{};  ///< The functions whose details are kept.
    std::string by{};                   ///< The key by which the costs are also broken down, if any.
  };

  FunctionTotals(const WriterContext& context, Settings settings)
      : profile_(context.profile),
        metric_(context.metric),
        settings_(std::move(settings)),
        runs_(context, profile_.has_baseline()),
        names_(profile_.symbols, settings_.granularity == Granularity::function &&
                                         (compares_versions(context) || !settings_.by.empty())
                                     ? Granularity::name
                                     : settings_.granularity),
        threads_(profile_) {
    if (!settings_.by.empty()) breakdown_ = std::make_unique<Breakdown>(profile_, settings_.by);
  }

  void add(const Sample& sample);

  /// Call this after the last sample, and before looking at the functions.
  void finish();

  [[nodiscard]] const std::deque<Function>& functions() const { return functions_; }
  [[nodiscard]] FunctionNames& names() { return names_; }
  [[nodiscard]] const FunctionNames& names() const { return names_; }
  [[nodiscard]] const Breakdown* breakdown() const { return breakdown_.get(); }
  [[nodiscard]] bool has_details() const { return settings_.detailed.has_value(); }
  /// Whether every input is a call graph that counts calls. Valid only after the last sample.
  [[nodiscard]] bool has_counted_calls() const;
  [[nodiscard]] const Amount& whole() const { return whole_; }
  [[nodiscard]] const Amount& whole_before() const { return whole_before_; }
  [[nodiscard]] const Timekeeper& clock() const { return runs_.clock(); }
  [[nodiscard]] const Runs& runs() const { return runs_; }

  // These two serve comparisons, and are valid only after the last sample.
  [[nodiscard]] Noise noise() const { return {runs_, self_costs_}; }
  [[nodiscard]] Runs::ByRun by_run(const Function& function, bool of_self) const;

 private:
  /// The open calls of one thread. A call is counted when the first sample in it gets past the filters.
  struct OpenCalls {
    OpenSpans<int> spans;
    std::vector<FrameId> frames;
    std::size_t counted = 0;

    void begin(FrameId frame, std::size_t /*depth*/, int /*position*/) { frames.push_back(frame); }
    void end(FrameId /*frame*/, std::size_t depth, int /*start*/, int /*position*/) {
      frames.pop_back();
      counted = std::min(counted, depth);
    }
  };

  enum class GroupId : std::uint32_t { none = 0 };

  /// The group, the side and the run of some samples.
  using Origin = std::tuple<GroupId, bool, std::size_t>;

  void add_totals(const Origin& origin, std::map<StackId, Amount> stacks);
  GroupId group_of(ThreadId thread);
  Function& function_for(GroupId group, FunctionId id);
  void add_details(const Sample& sample, GroupId group, bool is_before);
  [[nodiscard]] std::uint64_t calls_in(const Sample& sample) const;
  void count_calls(const Sample& sample, OpenCalls& open, bool is_before);

  const ProfileTables& profile_;
  std::size_t metric_;
  std::optional<std::size_t> calls_metric_ = profile_.calls_metric();
  Settings settings_;
  Runs runs_;
  FunctionNames names_;
  SelfCosts self_costs_{profile_};
  InternedTexts<GroupId> group_names_;
  IdMap<ThreadId, GroupId> groups_;
  PerThread<OpenCalls> threads_;
  IdMap<FunctionId, Function*> ungrouped_;
  IdIndex<std::uint32_t> places_in_groups_;
  bool has_baseline_ = profile_.has_baseline();
  std::deque<Function> functions_;  ///< A deque, because a growing vector would briefly hold them twice.
  std::map<Origin, std::map<StackId, Amount>> deep_stacks_;  ///< Those whose totals are left to `finish`.
  std::unique_ptr<Breakdown> breakdown_;
  Amount whole_;
  Amount whole_before_;
  std::uint64_t samples_added_ = 0;
  bool has_seen_calls_ = false;
};

}  // namespace stackpipe::top
