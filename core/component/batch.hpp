#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/component/counters.hpp"
#include "core/model/prefix_tree.hpp"
#include "core/model/sample.hpp"
#include "core/text/escape.hpp"
#include "core/text/fingerprint_cache.hpp"
#include "core/text/lines.hpp"

namespace stackpipe {

/// A sample as a reader finds it, without its frames and values.
struct Record {
  std::uint64_t line = 0;  ///< An index into the reader's lines, or a random access reader's byte offset.
  Time time = 0;
  Time period = 0;
  ThreadId thread{};
  LabelsId labels = LabelsId::none;
  bool is_gap = false;  ///< This and `is_wait` are as in Sample.
  bool is_wait = false;
  Squares squares{};  ///< Set only for a sum of samples whose weights are known to differ.
};

/// A node of a CallTree, for formats that give a stack as a node or as a change to another stack. Listing the
/// frames of each stack would take time quadratic in the depth.
enum class NodeId : std::uint32_t { root = 0 };
using CallTree = PrefixTree<NodeId, FrameId>;

struct SkippedLine {
  std::uint64_t line = 0;
  std::string complaint;
};

/// An event in a log of calls. The engine sorts and pairs them, and makes a sample of each gap between two.
struct CallEvent {
  enum class Kind {
    begin,
    end,           ///< Ends the innermost call of its frame, and marks the calls inside that one unfinished.
    missing_end,   ///< The innermost call has no end of its own, and is unfinished here.
    whole_call,    ///< A begin with its length.
    endless_call,  ///< A begin that no end will follow.
    thread_name,   ///< Sets the name that its thread has throughout the log.
  };

  Kind kind = Kind::begin;
  std::uint64_t line = 0;  ///< As in Record.
  Time time = 0;
  ThreadId thread{};
  std::optional<FrameId> frame{};
  Time length = 0;
  bool goes_first =
      false;  ///< An end that is taken before the other events of its time, wherever it is listed.
};

/// The samples, call events and skipped lines that a reader found in one piece of input.
class Batch {
 public:
  static constexpr std::size_t skips_shown = 5;

  /// `frames` are outermost first. `values` follow the reader's metrics, and none is negative.
  void add(const Record& record, std::span<const FrameId> frames, std::span<const Value> values);

  /// Adds a sample whose stack is a tree node. The reader must use one tree, and not be run in pieces.
  void add(const Record& record, const std::shared_ptr<CallTree>& tree, NodeId node,
           std::span<const Value> values);

  /// Adds a call event. A reader whose contents have a `call_log` adds these instead of samples.
  void add(const CallEvent& event);

  /// Counts a malformed line.
  void skip(std::uint64_t line, std::string_view cause, std::string_view text);
  void skip(const Lines& lines, std::size_t index, std::string_view cause);

  /// Counts the input's last record as cut off. Further calls do nothing.
  void cut_off(std::uint64_t line, std::string_view text);

  /// Warns that the input's last record, which is kept, lacks the line that closes the others.
  void warn_of_open_record() { tally({core_counter("open_record")}); }

  /// Warns that the input ends in a name without a line end, which is kept.
  void warn_of_open_line() { tally({core_counter("open_line")}); }

  void tally(Tally tally, std::uint64_t count = 1) { tallies_[std::move(tally)] += count; }

  /// Converts a number from the input to a value, and tallies it if it was rounded.
  Value to_value(const Decimal& number);

  /// Adds to the line count that `max_skipped` is a share of. Only stream readers need to call this.
  void count_lines(std::uint64_t lines) { lines_ += lines; }

  /// Adds to the sum that is checked against the input's `stated_total`.
  void count_toward_total(Value amount) { found_total_ += amount; }

  // The rest is for the engine.

  struct Entry {
    Record record;
    Fingerprint stack_key;
    std::uint32_t frames_end;
    std::uint32_t values_end;
    NodeId node = NodeId::root;  ///< Any node but the root replaces the entry's frames.
  };

  /// Whenever the batch grows large, it is passed to `drain` and cleared.
  void drain_with(std::function<void(const Batch&)> drain) { drain_ = std::move(drain); }
  void clear();

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const std::vector<CallEvent>& calls() const { return calls_; }
  [[nodiscard]] std::span<const FrameId> frames(std::size_t entry) const;
  [[nodiscard]] std::span<const Value> values(std::size_t entry) const;
  [[nodiscard]] const CallTree& tree() const { return *tree_; }
  [[nodiscard]] std::size_t bytes() const {
    return entries_.size() * sizeof(Entry) + frames_.size() * sizeof(FrameId) +
           values_.size() * sizeof(Value);
  }
  [[nodiscard]] std::uint64_t lines() const { return lines_; }
  [[nodiscard]] Value found_total() const { return found_total_; }
  [[nodiscard]] std::uint64_t skipped() const { return skipped_; }
  [[nodiscard]] std::uint64_t skipped_prose() const { return skipped_prose_; }
  [[nodiscard]] bool is_cut_off() const { return is_cut_off_; }
  [[nodiscard]] const std::vector<SkippedLine>& first_skipped() const { return first_skipped_; }
  [[nodiscard]] const std::map<Tally, std::uint64_t>& tallies() const { return tallies_; }

 private:
  void drain_if_large();

  std::vector<Entry> entries_;
  std::vector<CallEvent> calls_;
  std::vector<FrameId> frames_;
  std::vector<Value> values_;
  std::shared_ptr<const CallTree> tree_;
  std::uint64_t lines_ = 0;
  Value found_total_;
  std::uint64_t skipped_ = 0;
  std::uint64_t skipped_prose_ = 0;
  bool is_cut_off_ = false;
  std::vector<SkippedLine> first_skipped_;
  std::map<Tally, std::uint64_t> tallies_;
  std::function<void(const Batch&)> drain_;
};

}  // namespace stackpipe
