#include "readers/call_graph/callgrind_parser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::call_graph::callgrind {
namespace {

/// Parses a decimal number, or a hexadecimal one after `0x`. `what` names it in the error.
std::uint64_t require_number(std::string_view word, std::string_view what) {
  std::string_view digits = word;
  const int base = consume_prefix(digits, "0x") ? 16 : 10;
  if (const auto number = parse_integer<std::uint64_t>(digits, base)) return *number;
  throw BadLine(fmt::format("expected {}, found {}", what, word.empty() ? "nothing" : in_quotes(word)));
}

std::int64_t id_in(std::string_view word) {
  if (const auto id = parse_integer<std::uint32_t>(word)) return *id;
  throw BadLine("expected the number of a process or thread, found " + in_quotes(word));
}

/// Valgrind writes ??? for a file or an object that it does not know.
std::string_view if_known(std::string_view name) { return name == "???" ? std::string_view() : name; }

}  // namespace

Parser::Parser(std::vector<Event> events, Symbols& symbols, Allowance& allowance, Batch& out)
    : events_(std::move(events)),
      symbols_(symbols),
      allowance_(allowance),
      out_(out),
      costs_(events_.size()),
      self_costs_(events_.size()) {}

void Parser::read(const Line& line) {
  if (line.kind == Line::Kind::blank) return;
  is_checked_ = false;
  if (line.kind == Line::Kind::costs) return read_costs(line.value);
  if (context_.calls) throw BadLine("expected the cost of the call in the line before");
  if (line.kind == Line::Kind::header) return read_header(line);
  if (line.kind == Line::Kind::specification) return read_specification(line);
  throw BadLine("this is no line of the callgrind format");
}

const std::map<Parser::Thread, Graph>& Parser::finish() {
  if (context_.calls && !ends_lines()) out_.tally({counter("callgrind.cut"), "its last call has no cost"});
  end_part();
  for (auto& [thread, graph] : graphs_) {
    if (!is_all_valgrinds_ || has_nameless_object_) match_callees_by_name(graph);
    graph.has_rounded_costs = !is_all_valgrinds_;
  }
  return graphs_;
}

void Parser::read_header(const Line& line) {
  if (line.key == "totals") return check_totals(line.value);
  if (line.key == "summary") {
    has_summary_ = true;
    return;
  }
  if (has_body_) end_part();
  if (line.key == "events") read_events(line.value);
  if (line.key == "positions") read_positions(line.value);
  if (line.key == "pid") thread_ = {id_in(line.value), unknown_id};
  if (line.key == "thread") thread_.second = id_in(line.value);
  if (line.key == "version" && line.value != "1" && !line.value.starts_with("0"))
    throw BadLine("only version 1 of the callgrind format is read");
  if (line.key == "creator")
    creator_ = line.value.starts_with("callgrind-") ? Creator::valgrind
               : line.value.starts_with("xdebug")   ? Creator::xdebug
               : line.value == "stackprof"          ? Creator::stackprof
               : line.value == "yappi"              ? Creator::yappi
                                                    : Creator::other;
  // Valgrind's parts start with these keys. A part cut off in its header must not look like a complete file.
  if (line.key == "part" || line.key == "events") is_part_open_ = true;
}

void Parser::read_events(std::string_view words) {
  columns_.clear();
  for (std::string_view word = take_word(words); !word.empty(); word = take_word(words)) {
    allowance_.spend(events_.size() / 8);
    const auto column =
        static_cast<std::size_t>(std::ranges::find(events_, word, &Event::word) - events_.begin());
    if (column == events_.size())
      throw BadLine(fmt::format("the first part lacks the event {}; give this part as an input of its own",
                                in_quotes(word)));
    if (std::ranges::count(columns_, column) > 0) throw BadLine("an event is listed twice");
    columns_.push_back(column);
  }
}

void Parser::read_positions(std::string_view words) {
  line_position_.reset();
  positions_ = 0;
  for (std::string_view word = take_word(words); !word.empty(); word = take_word(words), ++positions_) {
    if (word == "line") line_position_ = positions_;
    if (word != "line" && word != "instr" && word != "bb")
      throw BadLine("expected instr, bb or line, found " + in_quotes(word));
  }
  if (positions_ == 0) throw BadLine("expected instr, bb or line, found nothing");
}

void Parser::check_totals(std::string_view words) {
  read_amounts(words);
  for (std::size_t i = 0; i < events_.size(); ++i) {
    if (self_costs_[i] == costs_[i]) continue;
    if (creator_ == Creator::stackprof && events_.size() == 1) {
      if (costs_[0] > self_costs_[0])
        add_costs_without_lines(costs_[0] - static_cast<std::uint64_t>(self_costs_[0]));
      break;
    }
    throw BadLine(fmt::format("the file is damaged, as the costs of {} add up to {} and not to this total",
                              printable(events_[i].word),
                              format_decimal(static_cast<Int128>(self_costs_[i] / events_[i].scale), 0)));
  }
  is_part_open_ = false;
  end_part();
  is_checked_ = true;
}

/// stackprof writes self samples by line, and so writes none for a C function. This recovers them as the cost
/// of the calls into a function minus the costs that it lists.
void Parser::add_costs_without_lines(std::uint64_t missing) {
  Graph& own = graph();
  std::vector<Int128> surplus(own.functions().size());
  for (Index index = 0; index < own.sites().size(); ++index) {
    const Site& site = own.sites()[index];
    surplus[site.function] -= own.cost(index, 0);
    if (!site.is_self()) surplus[site.callee] += own.cost(index, 0);
  }
  for (Index function = 0; function < surplus.size(); ++function) {
    const auto cost = static_cast<std::uint64_t>(std::clamp<Int128>(surplus[function], 0, missing));
    if (cost > 0 && own.add(function, 0, no_index, 0, {&cost, 1})) missing -= cost;
  }
  if (missing > 0) out_.tally({counter("callgrind.unplaced")}, missing);
}

/// Valgrind sometimes uses an object's number and never gives its name.
std::string_view Parser::object_named(std::string_view value) {
  const std::optional<std::string_view> name = objects_.find(value);
  has_nameless_object_ = has_nameless_object_ || !name;
  return if_known(name.value_or(""));
}

void Parser::end_part() {
  if (is_part_open_ && creator_ == Creator::valgrind)
    out_.tally({counter("callgrind.cut"), "a part ends without its line 'totals:'"});
  if (is_part_open_ && creator_ == Creator::xdebug && !has_summary_)
    out_.tally({counter("callgrind.cut"), "a run ends without its line 'summary:'"});
  is_part_open_ = has_body_ = has_summary_ = false;
  std::ranges::fill(self_costs_, 0);
  context_ = {};
}

void Parser::read_specification(const Line& line) {
  has_body_ = true;
  const std::string_view key = line.key;
  Context& now = context_;
  if (key == "fn") {
    now.function = {.name = functions_.resolve(line.value), .module = now.object, .file = now.file};
    now.function_index = no_index;
    now.before_callee = now.since_callee = {};
    now.inlined_file = now.file;
  } else if (key == "cfn") {
    // Valgrind names the callee of a call that cost nothing, but omits the call. That callee's object and
    // file must not carry over to later calls.
    now.before_callee = std::exchange(now.since_callee, {});
    now.callee = functions_.resolve(line.value);
  } else if (key == "calls") {
    if (!now.callee) throw BadLine("a call has no line 'cfn=' before it");
    std::string_view words = line.value;
    now.calls = require_number(take_word(words), "a number of calls");
    // stackprof writes a number of samples in place of the number of calls.
    if (creator_ == Creator::stackprof) now.calls = 0;
  } else if (key == "fl") {
    now.file = now.inlined_file = if_known(files_.resolve(line.value));
  } else if (key == "fi" || key == "fe") {
    now.inlined_file = if_known(files_.resolve(line.value));
  } else if (key == "cfi" || key == "cfl") {
    now.since_callee.file = if_known(files_.resolve(line.value));
  } else if (key == "ob") {
    now.object = object_named(line.value);
  } else if (key == "cob") {
    now.since_callee.object = object_named(line.value);
  } else if (key == "jfi" || key == "jfn") {
    // The jump is ignored, but later lines may use the name that it defines.
    (key == "jfi" ? files_ : functions_).resolve(line.value);
  } else {
    out_.tally({counter("callgrind.jump")});
  }
}

void Parser::read_costs(std::string_view words) {
  Context& now = context_;
  if (columns_.empty()) throw BadLine("costs come before the line 'events:'");
  if (!now.function) throw BadLine("costs come before any line 'fn='");
  read_position(words);
  read_amounts(words);
  Graph& own = graph();
  if (now.function_index == no_index) now.function_index = own.function_for(*now.function);
  Index callee = no_index;
  if (now.calls && now.callee) {
    const Place before = std::exchange(now.before_callee, {});
    const Place since = std::exchange(now.since_callee, {});
    callee = own.function_for({.name = *now.callee,
                               .module = since.object.value_or(before.object.value_or(now.object)),
                               .file = since.file.value_or(before.file.value_or(now.inlined_file))});
  } else {
    for (std::size_t i = 0; i < costs_.size(); ++i) self_costs_[i] += costs_[i];
  }
  // A frame names its function's file, so a line of code inlined from another file would be wrong.
  const bool has_line = now.inlined_file.data() == now.function->file.data() && now.line <= UINT32_MAX;
  if (!own.add(now.function_index, has_line ? static_cast<std::uint32_t>(now.line) : 0, callee,
               std::exchange(now.calls, {}).value_or(0), costs_))
    throw BadLine("the costs or the calls add up to more than 2^62");
}

/// Consumes the position columns, and keeps only the line number.
void Parser::read_position(std::string_view& words) {
  for (std::size_t i = 0; i < positions_; ++i) {
    std::string_view word = take_word(words);
    if (word == "*") continue;
    const bool is_later = consume_prefix(word, "+");
    const bool is_earlier = !is_later && consume_prefix(word, "-");
    const std::uint64_t number = require_number(word, "a position");
    if (i != line_position_) continue;
    if (is_earlier && number > context_.line) throw BadLine("the position is before line 0");
    context_.line = is_later ? context_.line + number : is_earlier ? context_.line - number : number;
  }
}

void Parser::read_amounts(std::string_view words) {
  std::ranges::fill(costs_, 0);
  for (const std::size_t column : columns_) {
    const std::string_view word = take_word(words);
    if (word.empty()) return;
    // Cachegrind may write a dot for 0, and Xdebug 2 counts memory that is freed as negative.
    if (word == ".") continue;
    if (creator_ == Creator::xdebug && word.starts_with('-') && is_digits(word.substr(1))) {
      out_.tally({core_counter("negative"), printable(events_[column].metric.name)});
    } else if (__builtin_mul_overflow(require_number(word, "a cost"), events_[column].scale,
                                      &costs_[column])) {
      throw BadLine("a cost is too large");
    }
  }
  if (!trim(words).empty())
    throw BadLine(fmt::format("the line has more than {}", count_of(columns_.size(), "cost")));
}

Graph& Parser::graph() {
  is_all_valgrinds_ = is_all_valgrinds_ && creator_ == Creator::valgrind;
  return graphs_.try_emplace(thread_, symbols_, events_.size(), allowance_).first->second;
}

}  // namespace stackpipe::call_graph::callgrind
