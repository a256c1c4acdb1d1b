// A file is a series of snapshots. Some have a tree, whose root is the allocator and whose branches are
// callers.

#include <fmt/core.h>

#include "core/model/measure.hpp"
#include "core/text/pattern.hpp"
#include "core/text/units.hpp"
#include "readers/memory/memory.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe::memory::massif {
namespace {

class Reader final : public LineReader {
 public:
  Reader(const OpenRequest& request, std::size_t start)
      : LineReader(request, start), symbols_(request.symbols), notes_(request.notes) {}

 private:
  struct Node {
    std::string text;
    std::uint64_t line;
    std::size_t callee;
    std::uint64_t own_bytes;  ///< What its callers do not account for.
    std::uint64_t callers_to_come;
  };

  struct Snapshot {
    std::uint64_t number = 0;
    Value heap{};
    Value overhead{};
    std::vector<Node> tree{};

    [[nodiscard]] Value total() const { return heap + overhead; }
  };

  void take(std::string_view text, Batch& /*out*/) override {
    if (!open_.empty() || awaits_root_) return add_node(trim_left(text));
    if (text.starts_with('#')) return;
    const std::string_view key = take_until(text, '=');
    if (key == "snapshot" && !is_open_) {
      now_ = {number_in(text)};
      is_open_ = has_snapshots_ = true;
    } else if (!is_open_) {
      // The header is free text, as the command's arguments may have line breaks.
      if (has_snapshots_) fail("a line 'snapshot=N' is missing here");
    } else if (key == "mem_heap_B") {
      now_.heap = Value::whole(number_in(text));
    } else if (key == "mem_heap_extra_B" || key == "mem_stacks_B") {
      now_.overhead += Value::whole(number_in(text));
    } else if (key == "heap_tree" && (text == "empty" || text == "detailed" || text == "peak")) {
      largest_heap_ = std::max(largest_heap_, now_.heap);
      is_open_ = awaits_root_ = text != "empty";
      tree_bytes_ = 0;
    } else if (key != "time") {
      fail("this is no line of a snapshot");
    }
  }

  /// A line is `nCALLERS: BYTES TEXT`.
  void add_node(std::string_view text) {
    if (!consume_prefix(text, "n") ||
        (may_be_cut() && !text.ends_with(')') && !text.ends_with("???") && !text.ends_with("etc.")))
      fail("the tree above lacks a caller that it announces");
    const std::uint64_t callers = number_in(take_until(text, ':'));
    const std::uint64_t bytes = number_in(take_word(text));
    if (!std::exchange(awaits_root_, false)) {
      Node& callee = now_.tree[open_.back()];
      if (bytes > callee.own_bytes) fail("the callers of a function have more bytes than it has");
      callee.own_bytes -= bytes;
      --callee.callers_to_come;
    }
    if ((tree_bytes_ += sizeof(Node) + text.size()) > limits().whole_mib.bytes())
      throw LimitAtLine(limits().whole_mib, line());
    if (open_.size() > limits().depth.most) throw LimitAtLine(limits().depth, line());
    now_.tree.push_back(
        {std::string(trim_left(text)), line(), open_.empty() ? 0 : open_.back(), bytes, callers});
    open_.push_back(now_.tree.size() - 1);
    while (!open_.empty() && now_.tree[open_.back()].callers_to_come == 0) open_.pop_back();
    if (!open_.empty()) return;
    // Massif marks a peak only when memory is freed, so a later snapshot can be larger than the marked one.
    if (now_.total() >= peak_.total()) peak_ = now_;
    last_ = std::exchange(now_, {});
    is_open_ = false;
  }

  void finish(Batch& out) override {
    if (is_open_ || !has_snapshots_) fail("the profile is cut off after this line");
    if (last_.tree.empty()) fail("no snapshot has stacks; record with --detailed-freq=1");
    add_stacks(peak_, 1, out);
    add_stacks(last_, 2, out);
    notes_.remark(fmt::format("peak is snapshot {}, and inuse_space is snapshot {}, the last with stacks",
                              peak_.number, last_.number));
    if (!peak_.overhead.is_zero())
      out.tally({own_counter("massif.overhead")},
                static_cast<std::uint64_t>(peak_.overhead.billionths() / billion));
    // By default, massif itself may miss the peak by 1%.
    if (largest_heap_ > peak_.total().scaled(1.01))
      out.tally({own_counter("massif.missed_peak"), format_size(largest_heap_.to_double()),
                 format_size(peak_.heap.to_double())});
  }

  void add_stacks(const Snapshot& snapshot, std::size_t metric, Batch& out) {
    const ThreadId thread = symbols_.intern(ThreadText{});
    const std::vector<Node>& tree = snapshot.tree;
    std::vector<FrameId> frames(tree.size());
    std::vector<FrameId> stack;
    for (std::size_t i = 0; i < tree.size(); ++i) {
      // Massif sums up small callers as "in 3 places, all below massif's threshold".
      if (i > 0)
        frames[i] = valgrind_frame(
            tree[i].text.starts_with("in ") ? "[below threshold]" : std::string_view(tree[i].text), symbols_);
      if (tree[i].own_bytes == 0) continue;
      stack.clear();
      for (std::size_t at = i; at > 0; at = tree[at].callee) stack.push_back(frames[at]);
      std::array values{Value::whole(1), Value{}, Value{}};
      values.at(metric) = Value::whole(tree[i].own_bytes);
      out.add({.line = tree[i].line, .thread = thread}, stack, values);
    }
  }

  Symbols& symbols_;
  Notes& notes_;
  Snapshot now_;
  Snapshot peak_;
  Snapshot last_;
  Value largest_heap_;
  std::vector<std::size_t> open_;  ///< The path from the root to the node whose caller comes next.
  std::uint64_t tree_bytes_ = 0;
  bool has_snapshots_ = false;
  bool is_open_ = false;
  bool awaits_root_ = false;
};

std::optional<std::size_t> start_of(const Head& head) {
  static const Pattern description("^desc:");
  return find_start(head, description);
}

Likeness sniff(const Head& head) {
  if (!start_of(head) || !contains(head.text(), "\ntime_unit:")) return Likeness::none;
  static const Pattern line(
      R"(^(?:(?:desc|cmd|time_unit):|(?:snapshot|time|mem_\w+|heap_tree)=|\s*n\d+: \d))");
  return weigh_lines(head, [](std::string_view text) { return line.matches(text); }).likeness();
}

OpenedInput open(const OpenRequest& request) {
  Contents contents =
      contents_of_sums(request, "massif", {peak_metric(), common_metric(Measure::bytes_in_use)});
  const std::size_t start = start_of(request.head).value_or(0);
  if (std::string_view command = line_of(request.head, start + 1); consume_prefix(command, "cmd:"))
    contents.origin.program = program_in(command);
  return {contents, std::make_unique<Reader>(request, start)};
}

}  // namespace
}  // namespace stackpipe::memory::massif

stackpipe::ReaderType stackpipe::memory::massif_reader() {
  return {.about = {.name = "massif",
                    .summary = "The output of Valgrind's massif: the heap at its peak",
                    .example = "massif: massif.out.4101",
                    .options = {}},
          .sniff = massif::sniff,
          .open = massif::open,
          .sample = R"(desc: (none)
cmd: ./app
time_unit: i
snapshot=0
time=9000
mem_heap_B=5120
mem_heap_extra_B=0
mem_stacks_B=0
heap_tree=peak
n2: 5120 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
 n1: 4096 0x109150: parse (app.c:4)
  n0: 4096 0x1091A0: main (app.c:9)
 n0: 1024 0x1091B0: main (app.c:10)
)"};
}
