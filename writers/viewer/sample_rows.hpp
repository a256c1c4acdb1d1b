#pragma once

#include <map>
#include <vector>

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

  ThreadId thread{};
  LabelsId labels{};
  TreeNode node{};
  Kind kind = Kind::slice;
  Time time = 0;    ///< Measured from the start of the input, as in `time_range`.
  Time length = 0;  ///< 0 if a time range cannot cut the row.
  Time reach = 0;   ///< The length with which the row is drawn. It is 0 for a slice.
  Values values{};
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
  std::vector<Row> finish();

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
  };

  ThreadId stand_in_for(ThreadId id, const Source& source);
  void add_along_metric(Row row, bool is_kept, Track& track);
  void keep(Row row);
  void shrink();
  void merge_slices();
  void put_in_slices(Row row, std::vector<Row>& rows) const;

  const ProfileTables& profile_;
  Axis axis_;
  PerThread<Track> threads_;
  /// By side, metrics, pid, tid and name.
  std::map<std::tuple<bool, std::vector<std::size_t>, std::int64_t, std::int64_t, std::string_view>, ThreadId>
      untimed_threads_;
  std::vector<Row> rows_;
  std::size_t size_to_shrink_at_ = 0;
  Time slice_length_ = 0;
  Time latest_ = 0;
};

}  // namespace stackpipe::viewer
