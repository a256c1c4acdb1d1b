#include "readers/declared/parser.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::declared {
namespace {

class TreeParser final : public Parser {
 public:
  TreeParser(const Grammar& grammar, Symbols& symbols, Time period, const Limits& limits)
      : Parser(grammar, symbols, period),
        depth_(limits.depth),
        tree_(std::make_shared<CallTree>(limits.stacks)) {}

 private:
  struct Amounts {
    Value count;
    Value weight;
  };

  /// A frame whose callees may still come. The first stands for the record's start.
  struct Open {
    std::size_t indent;
    NodeId node;
    Record record;
    std::optional<Amounts> own;
    Amounts in_callees{};
  };

  static Amounts amounts_in(const Facts& facts) {
    return {facts.count.value_or(Value{}), facts.weight.value_or(Value{})};
  }

  void begin_record() override {
    const bool has_total = grammar().is_inclusive && (facts().count || facts().weight);
    open_.assign(1, {0, NodeId::root, record_for(facts(), first_line()),
                     has_total ? std::optional(amounts_in(facts())) : std::nullopt});
  }

  std::string add_frame(const LineValues::Line& line, std::string_view text, std::uint64_t number,
                        Batch& out) override {
    own_ = facts();
    own_.count = own_.weight = std::nullopt;
    if (std::string complaint = values().add_facts(*line.rule, own_, out); !complaint.empty())
      return complaint;
    if (const std::string_view missing = missing_in(own_); !missing.empty())
      return "the frame has no " + std::string(missing);
    const std::size_t indent = values().indent_of(*line.rule, text);
    while (open_.size() > 1 && open_.back().indent >= indent) close_frame(out);
    if (open_.size() > depth_.most) throw LimitAtLine(depth_, number);
    const Amounts amounts = amounts_in(own_);
    Amounts& sum = open_.back().in_callees;
    sum = {std::min(sum.count + amounts.count, Value::largest()),
           std::min(sum.weight + amounts.weight, Value::largest())};
    open_.push_back({indent, tree_->child(open_.back().node, line.frame), record_for(own_, number), amounts});
    return {};
  }

  void close_frame(Batch& out) {
    const Open frame = open_.back();
    open_.pop_back();
    if (!frame.own) return;
    Amounts self = *frame.own;
    if (grammar().is_inclusive) {
      self = {self.count - frame.in_callees.count, self.weight - frame.in_callees.weight};
      // The start line may state only one of the two.
      if (frame.node != NodeId::root
              ? self.count < Value{} || self.weight < Value{}
              : (facts().count && self.count < Value{}) || (facts().weight && self.weight < Value{}))
        out.tally({counter("declared.callees_exceed")});
      self = {std::max(self.count, Value{}), std::max(self.weight, Value{})};
    }
    if (!self.count.is_zero() || !self.weight.is_zero())
      out.add(frame.record, tree_, frame.node, values_of(self.count, self.weight));
  }

  std::string end_record(bool is_cut, Batch& out) override {
    // The callees that are missing would count as their callers' own.
    if (is_cut && grammar().is_inclusive) open_.clear();
    while (!open_.empty()) close_frame(out);
    return {};
  }

  Limit depth_;
  std::shared_ptr<CallTree> tree_;
  std::vector<Open> open_;
  Facts own_;
};

}  // namespace

std::unique_ptr<Parser> make_tree_parser(const Grammar& grammar, Symbols& symbols, Time period,
                                         const Limits& limits) {
  return std::make_unique<TreeParser>(grammar, symbols, period, limits);
}

}  // namespace stackpipe::declared
