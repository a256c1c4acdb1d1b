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

class Figures {
 public:
  [[nodiscard]] const Amount& self() const { return self_ ? *self_ : total_; }
  [[nodiscard]] const Amount& total() const { return total_; }

  void add_to_both(const Amount& amount) {
    total_ += amount;
    if (self_) *self_ += amount;
  }
  void add_to_self(const Amount& amount) { separate_self() += amount; }
  void add_to_total(const Amount& amount) {
    separate_self();
    total_ += amount;
  }

  std::uint64_t calls = 0;
  std::uint64_t last_sample : 63 = 0;  ///< The last sample that was added, so that recursion counts once.
  bool is_unfinished : 1 = false;

 private:
  Amount& separate_self() { return self_ ? *self_ : *(self_ = std::make_unique<Amount>(total_)); }

  Amount total_;
  std::unique_ptr<Amount> self_;  ///< Null while it equals the total, as in every function without callees.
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
  /// What most profiles do not need. It is kept apart, as there may be millions of functions.
  struct Extras {
    std::string_view thread;
    Figures before{};
    std::unique_ptr<Details> details{};
    std::unique_ptr<FiguresByRun> by_run{};
  };

  [[no_unique_address]] Figures now;
  FunctionId id;
  const FunctionName& name;
  std::unique_ptr<Extras> extras{};

  /// Empty unless threads are kept apart.
  [[nodiscard]] std::string_view thread() const { return extras ? extras->thread : std::string_view(); }
  /// Null unless `Settings::detailed` matches the name.
  [[nodiscard]] Details* details() const { return extras ? extras->details.get() : nullptr; }
  /// Null unless `Runs::shows_noise`.
  [[nodiscard]] FiguresByRun* by_run() const { return extras ? extras->by_run.get() : nullptr; }

  [[nodiscard]] const Figures& before() const {
    static const Figures none;
    return extras ? extras->before : none;
  }
  Figures& on_side(bool is_before) { return is_before ? extras->before : now; }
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

  void add_to_functions(const Sample& sample, const Amount& amount, std::uint64_t calls,
                        const Origin& origin);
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
