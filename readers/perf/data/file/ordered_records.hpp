#pragma once

#include <deque>
#include <vector>

#include "readers/perf/data/file/header.hpp"
#include "readers/perf/data/file/record_stream.hpp"

namespace stackpipe::perf_data {

/// The files of one recording.
struct Recording {
  const File& file;
  std::string path;
  FileHeader header;
  std::int64_t written_at = 0;  ///< In nanoseconds since 1970. A pipe is taken to come straight from perf.
  std::vector<File> parts{};    ///< The other files of a folder that `perf record --threads` wrote.
};

/// A recording's records in time order. Each processor has a buffer of its own, and perf writes them out in
/// turn.
class OrderedRecords {
 public:
  explicit OrderedRecords(const Recording& recording);

  struct Timed {
    std::uint64_t time;
    RawRecord record;
  };

  /// Returns null at the end. The record lasts until the next call.
  const Timed* next();

  /// Once all is read, the offset at which the records are cut off, if they are.
  [[nodiscard]] std::optional<std::uint64_t> cut_at() const;

  /// The records that came too late to be put in order within the bound on memory.
  [[nodiscard]] std::uint64_t late_records() const { return late_records_; }

 private:
  struct Part {
    RecordStream stream;
    std::uint64_t latest = 0;
    bool has_ended = false;
  };

  void fill();
  bool read_some(Part& part);
  void release_until(std::uint64_t time);
  void release_older_half();

  const FileHeader& header_;
  std::deque<Part> parts_;
  std::vector<Timed> queue_;  ///< Records before `released_` are sorted. `next_` is the next to hand out.
  std::size_t next_ = 0;
  std::size_t released_ = 0;
  std::size_t held_bytes_ = 0;
  std::uint64_t last_round_end_ = 0;
  std::uint64_t forced_until_ = 0;
  std::uint64_t late_records_ = 0;
};

}  // namespace stackpipe::perf_data
