#pragma once

#include <map>
#include <span>
#include <vector>

#include "core/model/interned.hpp"
#include "core/model/pacing.hpp"
#include "writers/viewer/call_tree.hpp"

namespace stackpipe::viewer {

/// A sample, or the sum of those in one slice of time.
struct Row {
  enum class Kind : std::uint8_t {
    samples,  ///< One sample, or a run of them, which a time range cuts only between samples.
    stretch,  ///< A wait or part of a call, which a range cuts at any nanosecond.
    slice,
  };

  std::uint32_t context = 0;  ///< The index of the row's thread and labels.
  TreeNode node{};
  Kind kind = Kind::slice;
  std::uint32_t values = 0;  ///< See `Rows::values_of`.
  Time time = 0;             ///< Measured from the start of the input, as in `time_range`.
  Time length = 0;           ///< 0 if a time range cannot cut the row.
  Time reach = 0;            ///< The length with which the row is drawn. It is 0 for a slice.
};

/// Rows, with their values in one table.
struct Rows {
  std::size_t metrics = 0;
  LargeVector<Row> rows{};
  LargeVector<Value> values{};

  [[nodiscard]] std::span<const Value> values_of(const Row& row) const {
    return {&values[row.values * metrics], metrics};
  }

  /// `more` may lack the last metrics.
  void add_to(const Row& row, std::span<const Value> more) {
    for (std::size_t i = 0; i < more.size(); ++i) values[row.values * metrics + i] += more[i];
  }
};

/// Whether a source's samples have real times, or an order and a stated period.
bool has_real_time(const Source& source);

/// What the times of rows stand for.
struct Axis {
  bool is_kept = true;
  /// If set, samples that have only an order are laid end to end, each as long as its value of this metric.
  std::optional<std::size_t> metric{};
  double length_of_one = 0;  ///< The length of a value of 1 of that metric.
};

/// Keeps samples. If there are too many, it adds them up in time slices, which changes no total.
class SampleRows {
 public:
  SampleRows(const ProfileTables& profile, Axis axis) : profile_(profile), axis_(axis), threads_(profile) {}

  /// If time is kept, each thread's samples must come in order. A sample without `node` only takes up time.
  void add(const Sample& sample, std::optional<TreeNode> node, LabelsId labels);
  Rows finish();

  struct ThreadAndLabels {
    ThreadId thread;
    LabelsId labels;

    friend bool operator==(const ThreadAndLabels&, const ThreadAndLabels&) = default;
  };

  /// What `Row::context` stands for.
  [[nodiscard]] const Interned<std::uint32_t, ThreadAndLabels>& contexts() const { return contexts_; }

  /// 0 if every sample has its own time.
  [[nodiscard]] Time slice_length() const { return slice_length_; }

  [[nodiscard]] bool has_time(const Source& source) const;

 private:
  struct Track {
    IdleWatch idle;
    Int128 sequence_time = 0;
    Value sequence_value;
    std::optional<ThreadId> stand_in;
    std::optional<Row> last;  ///< Held back until the next sample determines its reach.
    Values last_values;
  };

  ThreadId stand_in_for(ThreadId id, const Source& source);
  void add_along_metric(Row row, const Sample& sample, Track& track);
  void keep(const Row& row, const Values& values);
  void lengthen_slices();
  void put_in_slices(const Row& row, std::span<const Value> values);
  void put(Row row, std::span<const Value> values);

  const ProfileTables& profile_;
  Axis axis_;
  PerThread<Track> threads_;
  /// By side, metrics, pid, tid and name.
  std::map<std::tuple<bool, std::vector<std::size_t>, std::int64_t, std::int64_t, std::string_view>, ThreadId>
      untimed_threads_;
  Interned<std::uint32_t, ThreadAndLabels> contexts_{Limits::highest().names};
  Rows rows_{profile_.metrics.size()};
  IdIndex<std::uint32_t> slices_;  ///< Finds the slices among the rows from `first_indexed_` on.
  std::size_t first_indexed_ = 0;
  Time next_slice_length_ = 1000;
  Time slice_length_ = 0;
  Time latest_ = 0;
};

}  // namespace stackpipe::viewer
