#pragma once

#include <tsl/robin_map.h>

#include <map>
#include <string>
#include <vector>

#include "filters/shared/stack_map.hpp"
#include "writers/shared/open_spans.hpp"
#include "writers/shared/stack_names.hpp"
#include "writers/shared/timekeeper.hpp"

namespace stackpipe::top {

struct Amount {
  Value value;
  Value samples;
  Value seconds;
  Squares squares{};

  void operator+=(const Amount& other) {
    value += other.value;
    samples += other.samples;
    seconds += other.seconds;
    squares += other.squares;
  }

  /// The sum of the squares of the samples' weights. Where that is not known, they are taken to be equal.
  [[nodiscard]] double sum_of_squares() const {
    if (samples.is_zero()) return 0;
    return std::max(squares.to_double(), value.to_double() * value.to_double() / samples.to_double());
  }

  /// How many samples of equal weight would be as certain as these (Kish's effective sample size).
  [[nodiscard]] double effective_samples() const {
    return sum_of_squares() == 0 ? 0 : value.to_double() * value.to_double() / sum_of_squares();
  }
};

struct Figures {
  Amount self;
  Amount total;
  std::uint64_t calls = 0;
  bool is_unfinished = false;
  std::uint64_t last_sample = 0;  ///< So that recursion counts once.
};

struct Function {
  std::string_view name;
  std::string_view thread;  ///< Empty unless threads are kept apart.
  Figures now{};
  Figures before{};
};

/// Adds samples up by function.
class FunctionTotals {
 public:
  FunctionTotals(const Profile& profile, std::size_t metric, bool by_thread)
      : profile_(profile),
        metric_(metric),
        by_thread_(by_thread),
        clock_(profile, metric),
        names_(profile, "none"),
        threads_(profile) {}

  void add(const Sample& sample);

  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  [[nodiscard]] const Amount& whole() const { return whole_; }
  [[nodiscard]] const Amount& whole_before() const { return whole_before_; }
  [[nodiscard]] const Timekeeper& clock() const { return clock_; }

 private:
  /// A call counts once some of it has been kept by the filters.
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

  using Key = std::pair<NameId, NameId>;
  struct KeyHash {
    std::size_t operator()(Key key) const { return mix_ids(index_of(key.first), index_of(key.second)); }
  };

  StackId next_to_count(StackId stack);
  NameId group_of(ThreadId thread);
  Figures& figures_of(NameId group, NameId name, bool is_before);
  void count_calls(const Sample& sample, OpenCalls& open, bool is_before);

  const Profile& profile_;
  std::size_t metric_;
  bool by_thread_;
  Timekeeper clock_;
  StackNames names_;
  InternedTexts<NameId> group_names_;
  IdMap<ThreadId, NameId> groups_;
  PerThread<OpenCalls> threads_;
  tsl::robin_map<Key, std::uint32_t, KeyHash> places_;
  std::vector<Function> functions_;
  StackMap<StackId> innermost_firsts_{profile_, StackId::empty};
  Amount whole_;
  Amount whole_before_;
  std::uint64_t samples_added_ = 0;
};

}  // namespace stackpipe::top
