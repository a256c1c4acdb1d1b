#include "readers/declared/parser.hpp"

#include <utility>

#include "readers/shared/counters.hpp"

namespace stackpipe::declared {
namespace {

/// Many formats start a frame with `#`, so only `#` alone or before a space counts as a comment.
bool is_blank_or_spaced_comment(std::string_view line) {
  line = trim_left(line);
  return line.empty() || line == "#" || line.starts_with("# ");
}

/// Returns whether a missing `end` line suggests a cut-off input. A final blank line is easily lost, so it
/// counts only in an inclusive tree, where the values of missing callees would go to their callers.
bool has_closing_line(const Grammar& grammar) {
  const Rule* const blank = Classifier(grammar).classify("");
  return grammar.has(Role::end) && (grammar.is_inclusive || blank == nullptr || blank->role != Role::end);
}

}  // namespace

Parser::Parser(const Setup& setup) : setup_(setup), has_closing_line_(has_closing_line(grammar_)) {}

void Parser::parse(const Lines& lines, Batch& out) {
  for (std::size_t i = 0; i < lines.size(); ++i) take(lines, i, 0, out);
  end_piece(lines, false, out);
}

Parser::Fate Parser::take(const Lines& lines, std::size_t index, std::uint64_t first, Batch& out) {
  const std::string_view text = lines[index];
  const std::uint64_t number = first + index;
  if (is_open_ && lines.is_cut_in_indentation(index)) return skip(lines, index, number, "", out);
  if (text.find('\0') != npos) {
    is_spoiled_ = follows_damage_ = true;
    if (is_open_) close(false, false, out);
    section_ = {};
    out.skip(number, "it holds NUL bytes, so a part of the file is lost", "");
    return Fate::skipped;
  }
  const LineValues::Line line = values_.read(text);
  if (line.rule == nullptr) return take_unused(lines, index, number, false, out);
  const Role role = line.rule->role;
  if (role == Role::truncated) is_truncated_ = true;
  if (role == Role::memory_map && !MemoryMap::parse(text))
    return skip(lines, index, number, "not a line of /proc/PID/maps", out);
  if (role <= Role::memory_map) return Fate::passed_over;
  if (follows_damage_) {
    follows_damage_ = role != Role::section && role != Role::start && role != Role::end;
    if (follows_damage_ || role == Role::end) return Fate::skipped;
  }
  if (is_open_ && (role == Role::section || role == Role::start)) close(false, false, out);
  if (role == Role::section) {
    const std::string complaint = values_.add_facts(*line.rule, section_, out);
    return complaint.empty() ? Fate::used : skip(lines, index, number, complaint, out);
  }
  if (!is_open_) {
    const bool is_bare_end = role == Role::end && line.rule->groups.empty();
    if (is_bare_end || text.empty()) return Fate::passed_over;
    if (has_start_ && role != Role::start) return take_unused(lines, index, number, true, out);
  }
  return add_to_record(line, lines, index, number, out);
}

Parser::Fate Parser::add_to_record(const LineValues::Line& line, const Lines& lines, std::size_t index,
                                   std::uint64_t number, Batch& out) {
  const Role role = line.rule->role;
  const bool was_open = is_open_;
  if (!was_open) open(number);
  const bool is_of_tree = grammar_.is_tree && role == Role::frame;
  std::string complaint = is_of_tree ? "" : values_.add_facts(*line.rule, facts_, out);
  is_spoiled_ = is_spoiled_ || !complaint.empty();
  if (!was_open) begin_record();
  has_frames_ = (was_open && has_frames_) || line.rule->has_frame;
  if (complaint.empty() && (line.rule->has_frame || role == Role::detail))
    complaint = add_frame(line, lines[index], number, out);
  if (!complaint.empty()) skip(lines, index, number, complaint, out);
  if (complaint.empty() && lines.may_be_cut(index) && !line.rule->groups.empty()) out.warn_of_open_line();
  if (role == Role::end && is_open_) close(false, false, out);
  return complaint.empty() ? Fate::used : Fate::skipped;
}

Parser::Fate Parser::take_unused(const Lines& lines, std::size_t index, std::uint64_t number, bool has_rule,
                                 Batch& out) {
  const bool is_cut_frame = is_open_ && lines.may_be_cut(index) && lines[index] == "#";
  if (!has_rule && !is_cut_frame && is_blank_or_spaced_comment(lines[index])) return Fate::passed_over;
  if (is_open_) note_skipped(lines[index], number, out);
  if (is_open_ || !grammar_.allows_other_lines)
    return skip(lines, index, number, has_rule ? "no record has started" : "no pattern of the format matches",
                out);
  has_rule ? out.tally({counter("declared.no_start")}) : void(++lines_outside_);
  return Fate::outside;
}

Parser::Fate Parser::skip(const Lines& lines, std::size_t index, std::uint64_t number, std::string_view cause,
                          Batch& out) {
  if (!lines.may_be_cut(index)) {
    out.skip(number, cause, lines[index]);
    return Fate::skipped;
  }
  out.cut_off(number, lines[index]);
  if (is_open_) close(true, true, out);
  return Fate::skipped;
}

void Parser::end_piece(const Lines& lines, bool more_follows, Batch& out) {
  const bool is_last = lines.ending() != Lines::Ending::more_follows;
  if (is_open_ && (is_last || !more_follows))
    close(is_last, lines.ending() == Lines::Ending::cut || (is_last && !has_frames_), out);
  if (lines_outside_ > 0) out.tally({counter("declared.other_line")}, std::exchange(lines_outside_, 0));
}

void Parser::open(std::uint64_t number) {
  facts_ = section_;
  first_line_ = number;
  is_open_ = true;
  is_spoiled_ = is_truncated_ = false;
}

void Parser::close(bool is_last, bool is_cut, Batch& out) {
  is_open_ = false;
  ends_with_input_ = is_last;
  const std::string complaint = end_record(is_cut || is_spoiled_, out);
  if (is_spoiled_) return;
  if (is_cut || (is_last && !complaint.empty())) return out.cut_off(first_line_, "");
  if (!complaint.empty()) return out.skip(first_line_, complaint, "");
  if (is_last && has_closing_line_ && !grammar_.outermost) out.warn_of_open_record();
}

std::string_view Parser::missing_in(const Facts& facts) const {
  if (has_count_ && !facts.has(0)) return "count";
  bool has_any_weight = false;
  for (std::size_t metric = 1; metric < facts.amounts.size(); ++metric) has_any_weight |= facts.has(metric);
  if (has_weight_ && !has_any_weight) return "weight";
  return has_time_ && !facts.time ? "time" : "";
}

Values Parser::amounts_in(const Facts& facts) const {
  Values amounts(grammar_.metrics.size());
  for (std::size_t i = 0; i < facts.amounts.size(); ++i) amounts[i] = facts.amounts[i].value_or(Value{});
  return amounts;
}

std::span<const Value> Parser::as_sample(Values& amounts) const {
  if (!has_count_) amounts[0] = Value::whole(1);
  return {amounts.data(), amounts.size()};
}

Record Parser::record_for(const Facts& facts, std::uint64_t line) {
  Record record = values_.record_for(facts);
  record.line = line;
  record.period = setup_.period;
  return record;
}

}  // namespace stackpipe::declared
