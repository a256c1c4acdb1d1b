#include <boost/range/adaptor/reversed.hpp>

#include "readers/declared/parser.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::declared {
namespace {

/// Guesses the indent of a line that no pattern matches: the characters before its first letter or digit.
std::size_t likely_indent_of(std::string_view text) {
  const auto* const word =
      std::ranges::find_if(text, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
  return character_count({text.begin(), word});
}

class TreeParser final : public Parser {
 public:
  using Parser::Parser;

 private:
  struct Line {
    std::size_t indent;
    LineValues::Frame frame;
    Record record;
    Values amounts;  ///< Empty for a skipped line, or a start without a total.
  };

  /// A frame whose callees may still come. The first entry of `open_` stands for the record's start line.
  struct Open {
    Line line;
    NodeId node;
    Values in_callees;
  };

  void begin_record() override {
    const bool has_total = grammar().is_inclusive && !facts().amounts.empty();
    const Line start{0, {}, record_for(facts(), first_line()), has_total ? amounts_in(facts()) : Values{}};
    open_.assign(1, {start, NodeId::root, Values(grammar().metrics.size())});
    first_indent_.reset();
  }

  std::string add_frame(const LineValues::Line& line, std::string_view text, std::uint64_t number,
                        Batch& out) override {
    const std::size_t indent = values().indent_of(*line.rule, text);
    own_ = facts();
    own_.amounts.clear();
    std::string complaint = values().add_facts(*line.rule, own_, out);
    if (complaint.empty() && !missing_in(own_).empty())
      complaint = "the frame has no " + std::string(missing_in(own_));
    if (!first_indent_) first_indent_ = indent;
    if (indent < *first_indent_ && !grammar().is_leaf_first)
      complaint =
          "it is indented less than the first frame (if callees come before their callers, set order: "
          "leaf_first)";
    complaint.empty() ? add({indent, line.frame, record_for(own_, number), amounts_in(own_)}, out)
                      : add_unknown(indent, number, out);
    return complaint;
  }

  void note_skipped(std::string_view text, std::uint64_t number, Batch& out) override {
    add_unknown(likely_indent_of(text), number, out);
  }

  /// Adds a placeholder for an unreadable line, whose callees would otherwise attach to the frame before it.
  void add_unknown(std::size_t indent, std::uint64_t number, Batch& out) {
    add({indent, {symbols().intern(FrameText{"[unknown]"})}, {.line = number}, {}}, out);
  }

  /// A tree whose callees come first is held, and then read backwards.
  void add(const Line& line, Batch& out) {
    if (!grammar().is_leaf_first) return open_frame(line, out);
    if (held_.size() * (sizeof(Line) + grammar().metrics.size() * sizeof(Value)) >
        limits().record_mib.bytes())
      throw LimitAtLine(limits().record_mib, first_line());
    held_.push_back(line);
  }

  void open_frame(const Line& line, Batch& out) {
    while (open_.size() > 1 && open_.back().line.indent >= line.indent) close_frame(out);
    if (open_.size() > limits().depth.most) throw LimitAtLine(limits().depth, line.record.line);
    const NodeId node = tree_->extend(open_.back().node,
                                      values().resolve(line.frame, grammar().leaves_have_return_addresses));
    open_.push_back({line, node, Values(grammar().metrics.size())});
  }

  void close_frame(Batch& out) {
    Open frame = std::move(open_.back());
    open_.pop_back();
    Values& self = frame.line.amounts;
    const Values& total = self.empty() ? frame.in_callees : self;
    for (std::size_t i = 0; i < total.size() && !open_.empty(); ++i)
      open_.back().in_callees[i] = std::min(open_.back().in_callees[i] + total[i], Value::largest());
    bool callees_exceed = false;
    for (std::size_t i = 0; i < self.size() && grammar().is_inclusive; ++i) {
      // The start line may state only some of the amounts.
      callees_exceed |= frame.in_callees[i] > self[i] && (frame.node != NodeId::root || facts().has(i));
      self[i] = std::max(self[i] - frame.in_callees[i], Value{});
    }
    if (callees_exceed) out.tally({counter("declared.callees_exceed")});
    if (!std::ranges::all_of(self, &Value::is_zero))
      out.add(frame.line.record, tree_, frame.node, as_sample(self));
  }

  std::string end_record(bool is_cut, Batch& out) override {
    // In a cut-off tree, missing callees would count as their callers' self cost, and missing callers would
    // go unnoticed.
    if (is_cut) held_.clear();
    for (const Line& line : boost::adaptors::reverse(held_)) open_frame(line, out);
    held_.clear();
    if (is_cut && grammar().is_inclusive) open_.clear();
    while (!open_.empty()) close_frame(out);
    return {};
  }

  std::shared_ptr<CallTree> tree_ = std::make_shared<CallTree>(limits().stacks);
  std::vector<Open> open_;
  std::vector<Line> held_;
  std::optional<std::size_t> first_indent_;
  Facts own_;
};

}  // namespace

std::unique_ptr<Parser> make_tree_parser(const Setup& setup) { return std::make_unique<TreeParser>(setup); }

}  // namespace stackpipe::declared
