#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/prefix_tree.hpp"
#include "core/model/sample.hpp"
#include "core/text/escape.hpp"
#include "core/text/fingerprint_cache.hpp"
#include "core/text/lines.hpp"

namespace stackpipe {

/// A sample as a reader finds it, less its frames and values.
struct Record {
  std::uint64_t line = 0;  ///< Where it starts: an index into the lines that the reader was given.
  Time time = 0;
  Time period = 0;
  ThreadId thread{};
  LabelsId labels = LabelsId::none;
  bool is_absent = false;  ///< See Sample.
  Squares squares{};       ///< Only for a sum of samples whose weights are known to differ.
};

/// For formats that give each stack as a change of another, or as a node. To spell each out would take time
/// in the square of the depth.
enum class NodeId : std::uint32_t { root = 0 };
using CallTree = PrefixTree<NodeId, FrameId>;

struct SkippedLine {
  std::uint64_t line = 0;
  std::string complaint;
};

/// Something counted while reading, worded to follow its count: 3 "sample"s "of the event cycles".
struct Tally {
  enum class Kind {
    left_out,
    warning,
    negative_values,  ///< They count as 0. `rest` is the name of their metric.
  };

  Kind kind;
  std::string noun;
  std::string rest;

  [[nodiscard]] std::string in_words(std::uint64_t count) const {
    if (kind == Kind::negative_values)
      return fmt::format(
          "{} of {}, as in a difference of two profiles, counted as 0, so its totals show only the increases",
          count_of(count, "negative value"), printable(rest));
    return noun.empty() ? rest : count_of(count, noun) + ' ' + rest;
  }
  friend auto operator<=>(const Tally&, const Tally&) = default;
};

/// What a reader made of one piece of input.
class Batch {
 public:
  static constexpr std::size_t skips_shown = 5;

  /// `frames` are outermost first. `values` follow the reader's metrics, and none is negative.
  void add(const Record& record, std::span<const FrameId> frames, std::span<const Value> values);

  /// For a stream reader that keeps its stacks in a tree, the same one throughout.
  void add(const Record& record, const std::shared_ptr<CallTree>& tree, NodeId node,
           std::span<const Value> values);

  /// Counts a malformed line.
  void skip(std::uint64_t line, std::string_view cause, std::string_view text);
  void skip(const Lines& lines, std::size_t index, std::string_view cause);

  /// Counts the input's last record as cut off; once, however often it is called.
  void cut_off(std::uint64_t line, std::string_view text);

  /// Warns that the input's last record, which is kept, lacks the line that closes the others.
  void warn_of_open_record() {
    tally({Tally::Kind::warning, "stack",
           "at the end of the input without its closing line, and so perhaps cut short"});
  }

  /// Warns that the input ends in a name without a line end, which is kept.
  void warn_of_open_line() {
    tally({Tally::Kind::warning, "stack",
           "at the end of the input without a line end, and so perhaps cut short"});
  }

  void tally(Tally tally, std::uint64_t count = 1) { tallies_[std::move(tally)] += count; }

  /// For what has no count. `text` is safe to print.
  void warn(const std::string& text) { tally({Tally::Kind::warning, "", text}); }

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
  [[nodiscard]] const std::vector<SkippedLine>& first_skipped() const { return first_skipped_; }
  [[nodiscard]] const std::map<Tally, std::uint64_t>& tallies() const { return tallies_; }

 private:
  void drain_if_large();

  std::vector<Entry> entries_;
  std::vector<FrameId> frames_;
  std::vector<Value> values_;
  std::shared_ptr<const CallTree> tree_;
  std::uint64_t lines_ = 0;
  Value found_total_;
  std::uint64_t skipped_ = 0;
  bool is_cut_off_ = false;
  std::vector<SkippedLine> first_skipped_;
  std::map<Tally, std::uint64_t> tallies_;
  std::function<void(const Batch&)> drain_;
};

}  // namespace stackpipe
