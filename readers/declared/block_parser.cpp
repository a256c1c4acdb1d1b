#include "readers/declared/parser.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::declared {
namespace {

class BlockParser final : public Parser {
 public:
  using Parser::Parser;

 private:
  void begin_record() override { listed_.clear(); }

  std::string add_frame(const LineValues::Line& line, std::string_view text, std::uint64_t /*number*/,
                        Batch& /*out*/) override {
    if (line.rule->role != Role::detail) {
      if (listed_.size() >= limits().depth.most) throw LimitAtLine(limits().depth, first_line());
      listed_.push_back(line.frame);
      if (has_details_) frame_lines_ = text;
      return {};
    }
    constexpr std::ptrdiff_t most_details = 8;
    if (listed_.empty() || std::ranges::count(frame_lines_, '\n') == most_details)
      return "no frame stands above this detail";
    frame_lines_.append(1, '\n').append(text);
    listed_.back() = values().frame_with_details(frame_lines_);
    return {};
  }

  std::string end_record(bool is_cut, Batch& out) override {
    if (is_cut) return {};
    if (const std::string_view missing = missing_in(facts()); !missing.empty())
      return "the record that starts here has no " + std::string(missing);
    resolve_frames();
    // A debugger prints its stop location like a backtrace's first frame, so a lone frame is not a stack.
    if (grammar().is_bare && listed_.size() == 1 && !is_truncated() && !ends_with_input() &&
        !may_be_outermost(outer_function())) {
      out.tally({counter("declared.other_line")});
      return {};
    }
    if (is_truncated() || is_cut_at_line_end(out))
      frames_.push_back(symbols().intern(FrameText{truncated_name}));
    if (grammar().is_leaf_first) std::ranges::reverse(frames_);
    Values amounts = amounts_in(facts());
    out.add(record_for(facts(), first_line()), frames_, as_sample(amounts));
    return {};
  }

  void resolve_frames() {
    frames_.clear();
    for (const LineValues::Frame& frame : listed_) {
      if (frame.site == 0) {
        frames_.push_back(frame.id);
        continue;
      }
      const bool is_leaf = &frame == (grammar().is_leaf_first ? &listed_.front() : &listed_.back());
      const std::span<const FrameId> named = values().resolve(
          frame, is_leaf ? grammar().leaves_have_return_addresses : grammar().callers_have_return_addresses);
      grammar().is_leaf_first ? frames_.insert(frames_.end(), named.rbegin(), named.rend())
                              : frames_.insert(frames_.end(), named.begin(), named.end());
    }
  }

  [[nodiscard]] std::string outer_function() const { return symbols().name_while_reading(frames_.back()); }
  [[nodiscard]] bool may_be_outermost(const std::string& function) const {
    return !grammar().outermost || grammar().outermost->matches(function);
  }

  /// Returns whether the input ended before the stack's outermost frame. An unnamed frame may or may not be
  /// the outermost, so it gets only the warning.
  bool is_cut_at_line_end(Batch& out) const {
    if (!ends_with_input() || frames_.empty()) return false;
    const std::string function = outer_function();
    // A stripped program has no name for its entry point, nor a stripped C library for that of a thread.
    const bool has_name = !function.starts_with('[');
    if (may_be_outermost(function) ||
        (!has_name && frames_.size() > 1 &&
         may_be_outermost(symbols().name_while_reading(frames_[frames_.size() - 2]))))
      return false;
    out.warn_of_open_record();
    return has_name;
  }

  bool has_details_ = grammar().has(Role::detail);
  std::vector<LineValues::Frame> listed_;
  std::vector<FrameId> frames_;  ///< What `listed_` stands for, in the same order.
  std::string frame_lines_;      ///< The last frame's line, followed by its detail lines.
};

}  // namespace

std::unique_ptr<Parser> make_block_parser(const Setup& setup) { return std::make_unique<BlockParser>(setup); }

}  // namespace stackpipe::declared
