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

/// A sample as a reader finds it, less its frames and values.
struct Record {
  std::uint64_t line =
      0;  ///< An index into the lines that the reader was given, or a random access reader's byte offset.
  Time time = 0;
  Time period = 0;
  ThreadId thread{};
  LabelsId labels = LabelsId::none;
  bool is_gap = false;  ///< See Sample.
  bool is_wait = false;
  Squares squares{};  ///< Only for a sum of samples whose weights are known to differ.
};

/// For formats that give each stack as a change of another, or as a node. To spell each out would take time
/// in the square of the depth.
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
    end,  ///< It ends the innermost call of its frame, and leaves the calls inside that one unfinished.
    missing_end,   ///< The innermost call has no end of its own, and is unfinished here.
    whole_call,    ///< A begin with its length.
    endless_call,  ///< A begin that no end will follow.
    thread_name,   ///< Gives its thread the name that it shall have throughout.
  };

  Kind kind = Kind::begin;
  std::uint64_t line = 0;  ///< As in Record.
  Time time = 0;
  ThreadId thread{};
  std::optional<FrameId> frame{};
  Time length = 0;
};

/// What a reader made of one piece of input.
class Batch {
 public:
  static constexpr std::size_t skips_shown = 5;

  /// `frames` are outermost first. `values` follow the reader's metrics, and none is negative.
  void add(const Record& record, std::span<const FrameId> frames, std::span<const Value> values);

  /// For a reader that is not run in pieces, and keeps its stacks in a tree, the same one throughout.
  void add(const Record& record, const std::shared_ptr<CallTree>& tree, NodeId node,
           std::span<const Value> values);

  /// For a reader whose contents have a `call_log`, in place of samples.
  void add(const CallEvent& event);

  /// Counts a malformed line.
  void skip(std::uint64_t line, std::string_view cause, std::string_view text);
  void skip(const Lines& lines, std::size_t index, std::string_view cause);

  /// Counts the input's last record as cut off; once, however often it is called.
  void cut_off(std::uint64_t line, std::string_view text);

  /// Warns that the input's last record, which is kept, lacks the line that closes the others.
  void warn_of_open_record() { tally({core_counter("open_record")}); }

  /// Warns that the input ends in a name without a line end, which is kept.
  void warn_of_open_line() { tally({core_counter("open_line")}); }

  void tally(Tally tally, std::uint64_t count = 1) { tallies_[std::move(tally)] += count; }

  /// A number from the input as a value. Rounding is tallied.
  Value to_value(const Decimal& number);

  /// Adds to the lines that the share of skipped ones is taken of. Only stream readers need to call it.
  void count_lines(std::uint64_t lines) { lines_ += lines; }

  /// Adds to the sum that is held against the input's `stated_total`.
  void count_toward_total(Value amount) { found_total_ += amount; }

  // The rest is for the engine.

  struct Entry {
    Record record;
    Fingerprint stack_key;
    std::uint32_t frames_end;
    std::uint32_t values_end;
    NodeId node = NodeId::root;  ///< Unless it is the root, it stands in for the frames.
  };

  /// Has `drain` called, and the batch cleared, whenever it has grown large.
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
