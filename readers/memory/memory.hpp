// What the readers of native profilers share.
#pragma once

#include "core/component/reader.hpp"
#include "core/text/pattern.hpp"

namespace stackpipe::memory {

ReaderType dhat_reader();
ReaderType gperftools_reader();
ReaderType heaptrack_reader();
ReaderType jemalloc_reader();
ReaderType massif_reader();

inline constexpr std::array counters{
    Counter{"heaptrack.cut", Counter::Kind::cut, "",
            "the recording is cut off after line {0}, so memory that was freed later counts as leaked"},
    Counter{"heaptrack.suppression", Counter::Kind::left_out, "suppression",
            "of leaks, which the metric leaked still includes"},
    Counter{"massif.overhead", Counter::Kind::left_out, "byte",
            "of allocator overhead and thread stacks at the peak, which have no call stacks"},
    Counter{"massif.missed_peak", Counter::Kind::warning, "",
            "the heap reached {0}, but the largest snapshot with stacks has {1}; record with "
            "--detailed-freq=1"},
    Counter{"memory.title", Counter::Kind::left_out, "line", "above the profile"},
    Counter{"memory_map.open", Counter::Kind::perhaps_cut, "",
            "the profile lacks all or the end of its memory map, and so is perhaps cut off"},
};

consteval const Counter* own_counter(std::string_view code) { return find_counter(counters, code); }

/// The bytes in use when the whole heap was largest.
inline Metric peak_metric() { return {"peak", "bytes", Measure::other}; }
/// The bytes in use when the program ended.
inline Metric leaked_metric() { return {"leaked", "bytes", Measure::bytes_in_use}; }

/// Describes a profile of sums by stack. Its metrics are `samples`, which counts records, and then `metrics`,
/// of which the first is the default.
Contents contents_of_sums(const OpenRequest& request, std::string format, const std::vector<Metric>& metrics);

/// The file name of the program in a command line.
std::string program_in(std::string_view command);

/// Returns the index of the first line that `opens` a profile, if no more than a title stands above it.
std::optional<std::size_t> find_start(const Head& head, const Pattern& opens);

/// The line at this index, or an empty text if the head has none.
std::string_view line_of(const Head& head, std::size_t index);

/// Parses a frame as Valgrind prints it: `0x4A1: parse (app.c:9)`, or `0x4A1: ??? (in /lib/libz.so)`.
FrameId valgrind_frame(std::string_view text, Symbols& symbols);

/// A reader of a text in which each line depends on those above it, so that a bad line is an error.
class LineReader : public StreamReader {
 public:
  /// `start` is the index of the profile's first line.
  LineReader(const OpenRequest& request, std::size_t start)
      : name_(request.name), limits_(request.limits), start_(start) {}

  void read(ByteSource& input, Batch& out) final;

 protected:
  /// Takes a line that is not blank.
  virtual void take(std::string_view text, Batch& out) = 0;
  virtual void finish(Batch& out) = 0;

  /// The index of the last line that was taken.
  [[nodiscard]] std::uint64_t line() const { return line_; }
  /// Whether the input ends in that line, without a line end.
  [[nodiscard]] bool may_be_cut() const { return may_be_cut_; }
  [[nodiscard]] const Limits& limits() const { return limits_; }

  /// Throws a RunError at that line.
  [[noreturn]] void fail(std::string_view cause) const;
  /// Parses all of `word`, or fails.
  [[nodiscard]] std::uint64_t number_in(std::string_view word, int base = 10) const;

 private:
  std::string name_;
  Limits limits_;
  std::size_t start_;
  std::uint64_t line_ = 0;
  bool may_be_cut_ = false;
};

}  // namespace stackpipe::memory
