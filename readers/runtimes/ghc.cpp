// Both of GHC's reports are a tree of cost centres, each with its own ticks, bytes and entries.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/text/escape.hpp"
#include "core/text/pattern.hpp"
#include "core/text/units.hpp"
#include "readers/json/held_bytes.hpp"
#include "readers/json/stream.hpp"
#include "readers/runtimes/counters.hpp"
#include "readers/runtimes/readers.hpp"

namespace stackpipe::ghc {
namespace {

using Number = std::uint64_t;
/// Ticks and then bytes, or their shares in tenths of a percent.
using Costs = std::array<Number, 2>;

constexpr std::string_view title = "Time and Allocation Profiling Report";

class Report : public StreamReader {
 public:
  explicit Report(const OpenRequest& request)
      : name_(request.name),
        limits_(request.limits),
        symbols_(request.symbols),
        thread_(symbols_.intern(ThreadText{})),
        tree_(std::make_shared<CallTree>(limits_.stacks)) {}

 protected:
  /// `place` is `A.hs:3:1-54`, `A.hs:(3,1)-(5,9)`, or a remark in angle brackets.
  FrameId frame_for(std::string_view label, std::string_view module, std::string_view place) {
    static const Pattern span(R"(^(.*?):\(?(\d+)[:,][-\d(),]*$)");
    const bool is_built_in = place == "<built-in>" || label == "MAIN";
    const std::string name = is_built_in ? std::string(label) : fmt::format("{}.{}", module, label);
    FrameText frame{.name = name, .module = is_built_in ? "" : module};
    if (std::vector<std::string_view> groups; span.capture(place, groups)) {
      frame.file = groups[0];
      frame.start_line = parse_integer<std::uint32_t>(groups[1]).value_or(0);
    }
    return symbols_.intern(frame);
  }

  /// Adds a cost centre under the last one whose `level` is lower.
  void add(std::size_t level, FrameId frame, Costs costs, Number entries, Batch& out) {
    while (!open_.empty() && open_.back().first >= level) open_.pop_back();
    limits_.depth.check(open_.size() + 1);
    open_.emplace_back(level, tree_->child(open_.empty() ? NodeId::root : open_.back().second, frame));
    if (costs == Costs{} && entries == 0) return;
    const Value ticks = Value::whole(costs[0]);
    out.add({.line = line_, .thread = thread_}, tree_, open_.back().second,
            std::array{ticks, ticks.times(Int128{tick_} * billion), Value::whole(costs[1]),
                       Value::whole(entries)});
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw RunError(fmt::format("{}:{}: {}", printable(name_), line_ + 1, cause));
  }

  std::string name_;
  Limits limits_;
  std::uint64_t line_ = 0;
  Time tick_ = 0;

 private:
  Symbols& symbols_;
  ThreadId thread_;
  std::shared_ptr<CallTree> tree_;
  std::vector<std::pair<std::size_t, NodeId>> open_;
};

class TextReport final : public Report {
 public:
  using Report::Report;

  void read(ByteSource& input, Batch& out) override {
    for_each_piece(input, limits_, out, [&](const Lines& lines, std::uint64_t first) {
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (lines[i].empty()) continue;
        line_ = first + i;
        if (!is_in_tree_) {
          take_header(lines[i], out);
        } else if (!take_row(lines[i], out)) {
          if (!lines.may_be_cut(i)) fail(in_quotes(trim(lines[i])) + " is not a row of the tree");
          out.cut_off(line_, lines[i]);
        }
      }
    });
    if (shares_.empty()) fail("the report ends before its tree of cost centres");
    if (!is_exact_) out.tally({runtime_counter("ghc.percentages")});
    if (falls_short()) out.tally({runtime_counter("ghc.cut")});
  }

 private:
  /// How much of a row's inherited share its own and its children's have yet to account for.
  struct Shares {
    std::size_t level;
    std::array<std::int64_t, 2> missing;
    std::int64_t figures = 2;
  };

  /// The table between the totals and the tree repeats the tree's figures.
  void take_header(std::string_view line, Batch& out) {
    static const Pattern time(R"(^\s*total time +=.*\((\d+) ticks @ (\d+) (us|ms))");
    static const Pattern alloc(R"(^\s*total alloc += *([\d,]+) bytes)");
    std::vector<std::string_view> groups;
    if (!has_title_) {
      has_title_ = contains(line, title);
      if (!has_title_) out.skip(line_, "this is no line of GHC's report", line);
    } else if (time.capture(line, groups)) {
      ticks_ = parse_integer<Number>(groups[0]);
      tick_ =
          Time{parse_integer<std::uint32_t>(groups[1]).value_or(0)} * (groups[2] == "us" ? 1000 : 1'000'000);
    } else if (alloc.capture(line, groups)) {
      bytes_ = parse_integer<Number>(replaced(groups[0], ",", ""));
    } else if (line.starts_with("COST CENTRE") && contains(line, " entries ")) {
      if (!ticks_ || tick_ == 0 || !bytes_)
        fail(fmt::format("GHC's report needs a line 'total {}' above its tree", bytes_ ? "time" : "alloc"));
      totals_ = {*ticks_, *bytes_};
      is_exact_ = line.ends_with(" bytes");
      is_in_tree_ = true;
    }
  }

  /// A row has the cost centre, its module and place, a number, entries, its own and its inherited
  /// percentages, and with -P its ticks and bytes. It is split from the right, as a place may hold blanks.
  bool take_row(std::string_view row, Batch& out) {
    const std::size_t level = row.size() - trim_left(row).size();
    bool is_valid = true;
    const auto take_count = [&] {
      const auto count = parse_integer<Number>(take_last_word(row));
      is_valid = is_valid && count;
      return count.value_or(0);
    };
    const auto take_share = [&] {
      const std::string_view word = take_last_word(row);
      const auto share = parse_integer<std::uint16_t>(replaced(word, ".", ""));
      is_valid = is_valid && share && *share <= 1000 && word.size() > 2 && word[word.size() - 2] == '.';
      return Number{share.value_or(0)};
    };
    const auto take_pair = [](const auto& take) {
      const Number second = take();
      return Costs{take(), second};
    };
    Costs costs = is_exact_ ? take_pair(take_count) : Costs{};
    const Costs inherited = take_pair(take_share);
    const Costs own = take_pair(take_share);
    const Number entries = take_pair(take_count)[1];
    const std::string_view label = take_word(row);
    const std::string_view module = take_word(row);
    if (!is_valid || module.empty()) return false;
    if (level == 0 && !shares_.empty()) fail("the tree has a second root");

    while (!shares_.empty() && shares_.back().level >= level) shares_.pop_back();
    Shares shares{.level = level, .missing = {}};
    for (std::size_t i = 0; i < costs.size(); ++i) {
      if (!is_exact_) costs[i] = static_cast<Number>((Uint128{totals_[i]} * own[i] + 500) / 1000);
      found_[i] += costs[i];
      shares.missing[i] = static_cast<std::int64_t>(inherited[i]) - static_cast<std::int64_t>(own[i]);
      if (!shares_.empty()) shares_.back().missing[i] -= static_cast<std::int64_t>(inherited[i]);
    }
    if (!shares_.empty()) ++shares_.back().figures;
    shares_.push_back(shares);
    add(level, frame_for(label, module, trim(row)), costs, entries, out);
    return true;
  }

  /// Nothing marks the end of a report, but the rows that a cut removes are missing from their callers'
  /// shares. Each share may be off by half a unit.
  [[nodiscard]] bool falls_short() const {
    if (is_exact_) return found_[0] < totals_[0] || found_[1] < totals_[1];
    return std::ranges::any_of(
        shares_, [](const Shares& row) { return 2 * std::ranges::max(row.missing) > row.figures; });
  }

  bool has_title_ = false;
  bool is_in_tree_ = false;
  bool is_exact_ = false;
  std::optional<Number> ticks_;
  std::optional<Number> bytes_;
  Costs totals_{};
  std::array<Uint128, 2> found_{};
  std::vector<Shares> shares_;  ///< For the last row and its callers.
};

class JsonReport final : public Report {
 public:
  explicit JsonReport(const OpenRequest& request) : Report(request), json_(limits_), held_(limits_) {}

  void read(ByteSource& input, Batch& out) override {
    json_.on_value("tick_interval", [&](const JsonValue& interval) {
      tick_ = Time{parse_whole<std::uint32_t>(interval.text).value_or(0)} * 1000;
    });
    json_.on_value("cost_centres[]", [&](const JsonValue& centre) {
      held_.add(64);
      frames_[count_in(centre, "id")] =
          frame_for(text_in(&centre, "label"), text_in(&centre, "module"), text_in(&centre, "src_loc"));
    });
    json_.on_value("profile", [&](const JsonValue& root) { take_tree(root); });
    json_.read(input, name_);
    if (tick_ == 0 || rows_.empty()) fail("GHC's report needs a 'tick_interval' and a 'profile'");
    out.count_lines(rows_.size());
    for (const Row& row : rows_) {
      const auto frame = frames_.find(row.id);
      if (frame == frames_.end()) fail(fmt::format("the cost centre {} is not in 'cost_centres'", row.id));
      add(row.level, frame->second, row.costs, row.entries, out);
    }
  }

 private:
  struct Row {
    std::size_t level;
    Number id;
    Costs costs;
    Number entries;
  };

  void take_tree(const JsonValue& root) {
    std::vector<std::pair<const JsonValue*, std::size_t>> pending{{&root, 0}};
    while (!pending.empty()) {
      const auto [node, level] = pending.back();
      pending.pop_back();
      held_.add(sizeof(Row));
      rows_.push_back({level,
                       count_in(*node, "id"),
                       {count_in(*node, "ticks"), count_in(*node, "alloc")},
                       count_in(*node, "entries")});
      const JsonValue& children = list_in(node, "children");
      if (children.kind != JsonValue::Kind::array) fail("a cost centre has 'children' that are no list");
      for (const JsonValue& child : children) pending.emplace_back(&child, level + 1);
    }
  }

  Number count_in(const JsonValue& object, std::string_view key) {
    line_ = json_.line();
    const auto count = parse_whole<Number>(text_in(&object, key));
    if (!count) fail(fmt::format("a cost centre needs a whole number '{}', from 0 up", key));
    return *count;
  }

  JsonStream json_;
  HeldBytes held_;
  std::map<Number, FrameId> frames_;
  std::vector<Row> rows_;  ///< Held because the cost centres and the interval may follow the tree.
};

Likeness sniff(const Head& head) {
  if (starts_json_object(head.text())) {
    return contains(head.text(), R"("cost_centres")") &&
                   first_json_value(head.text(), {"cost_centres[].src_loc"})
               ? Likeness::certain
               : Likeness::none;
  }
  // A text that quotes a report has more than a title above it.
  const std::size_t at = head.text().substr(0, 200).find(title);
  if (at == npos || !contains(head.text(), " ticks @ ")) return Likeness::none;
  return contains(head.text(), "```") ? Likeness::ambiguous : Likeness::certain;
}

OpenedInput open(const OpenRequest& request) {
  // A tick is real time in which a capability ran Haskell, which is neither CPU time nor all of the wall
  // time.
  const Contents contents{.format = "ghc",
                          .sources = {{.name = request.name}},
                          .metrics = {Metric::samples(),
                                      {"time", "nanoseconds", Measure::other},
                                      {"alloc", "bytes", Measure::bytes_allocated},
                                      {"entries", ""}},
                          .default_metric = 1};
  if (starts_json_object(request.head.text())) return {contents, std::make_unique<JsonReport>(request)};
  return {contents, std::make_unique<TextReport>(request)};
}

}  // namespace
}  // namespace stackpipe::ghc

stackpipe::ReaderType stackpipe::ghc_reader() {
  return {.about = {.name = "ghc",
                    .summary = "The .prof of a Haskell program, from +RTS -p, -P or -pj",
                    .example = "ghc: app.prof"},
          .sniff = ghc::sniff,
          .open = ghc::open,
          .sample = R"(Sat Jan 31 12:30 2026 Time and Allocation Profiling Report  (Final)

total time  = 0.04 secs   (40 ticks @ 1000 us, 1 processor)
total alloc = 8,000 bytes  (excludes profiling overheads)

COST CENTRE MODULE SRC           no. entries %time %alloc %time %alloc ticks bytes

MAIN        MAIN   <built-in>      1       0   0.0    0.0 100.0  100.0     0     0
 main       Main   App.hs:9:1-20   2       1  25.0   50.0 100.0  100.0    10  4000
  parse     Main   App.hs:3:1-54   3       7  75.0   50.0  75.0   50.0    30  4000
)"};
}
