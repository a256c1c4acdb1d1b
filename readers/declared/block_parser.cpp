#include "readers/declared/parser.hpp"

namespace stackpipe::declared {
namespace {

class BlockParser final : public Parser {
 public:
  BlockParser(const Grammar& grammar, Symbols& symbols, Time period, const Limits& limits)
      : Parser(grammar, symbols, period), depth_(limits.depth), has_details_(grammar.has(Role::detail)) {}

 private:
  void begin_record() override { frames_.clear(); }

  std::string add_frame(const LineValues::Line& line, std::string_view text, std::uint64_t /*number*/,
                        Batch& /*out*/) override {
    if (line.rule->role != Role::detail) {
      if (frames_.size() >= depth_.most) throw LimitAtLine(depth_, first_line());
      frames_.push_back(line.frame);
      if (has_details_) frame_lines_ = text;
      return {};
    }
    constexpr std::ptrdiff_t most_details = 8;
    if (frames_.empty() || std::ranges::count(frame_lines_, '\n') == most_details)
      return "no frame stands above this detail";
    frame_lines_.append(1, '\n').append(text);
    frames_.back() = values().frame_with_details(frame_lines_);
    return {};
  }

  std::string end_record(bool is_cut, Batch& out) override {
    if (is_cut) return {};
    if (const std::string_view missing = missing_in(facts()); !missing.empty())
      return "the record that starts here has no " + std::string(missing);
    if (grammar().is_leaf_first) std::ranges::reverse(frames_);
    out.add(record_for(facts(), first_line()), frames_,
            values_of(facts().count.value_or(Value{}), facts().weight.value_or(Value{})));
    return {};
  }

  Limit depth_;
  bool has_details_;
  std::vector<FrameId> frames_;
  std::string frame_lines_;  ///< The last frame's line, and those of its details.
};

}  // namespace

std::unique_ptr<Parser> make_block_parser(const Grammar& grammar, Symbols& symbols, Time period,
                                          const Limits& limits) {
  return std::make_unique<BlockParser>(grammar, symbols, period, limits);
}

}  // namespace stackpipe::declared
