#pragma once

#include "core/model/profile_tables.hpp"

namespace stackpipe {

/// Returns `amount` × `each` nanoseconds, rounded. Saturates at a value above the largest Time.
Int128 duration_of(Value amount, Time each);

/// How long a sample lasts by itself on a timeline. In a sequence without a period, that is 1 ms a sample.
Int128 length_of(const Sample& sample, const Source& source);

/// Tells, for the samples of one thread in order, where the thread was idle.
class IdleWatch {
 public:
  /// Whether the thread was idle between the last sample and this one.
  bool follows_gap(const Sample& sample, const Source& source);

  /// When the last sample ended: a period after it was taken, or right then if the period is unknown.
  [[nodiscard]] Int128 end() const { return end_; }

 private:
  bool has_sample_ = false;
  bool was_wait_ = false;
  Int128 end_ = 0;
  Time period_ = 0;
};

/// State for each thread that has had a sample, in the order of their first samples.
template <typename State>
class PerThread {
 public:
  struct Entry {
    const Source* source;
    ThreadId thread;  ///< The thread under its latest name.
    std::size_t index;
    State state{};
  };

  explicit PerThread(const ProfileTables& profile) : profile_(profile) {}

  /// The reference lasts until the next call.
  Entry& of(ThreadId thread) {
    std::uint32_t& number = numbers_by_name_[thread];
    if (number == 0) {
      std::uint32_t& of_track = numbers_by_track_[profile_.symbols.track(thread)];
      if (of_track == 0) {
        entries_.push_back({&profile_.source_of(thread), thread, entries_.size()});
        of_track = static_cast<std::uint32_t>(entries_.size());
      }
      number = of_track;
    }
    Entry& entry = entries_[number - 1];
    entry.thread = thread;
    return entry;
  }

  [[nodiscard]] std::vector<Entry>& all() { return entries_; }

 private:
  const ProfileTables& profile_;
  std::vector<Entry> entries_;
  IdMap<ThreadId, std::uint32_t> numbers_by_name_;  ///< An index plus 1.
  IdMap<TrackId, std::uint32_t> numbers_by_track_;
};

}  // namespace stackpipe
