// A line has tabs between its fields: the call's level, its number, and 0 for its entry or 1 for its exit;
// the time and the memory in use; and for an entry the function, whether it is the user's, and the file it
// includes.

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/text/units.hpp"
#include "readers/runtimes/counters.hpp"
#include "readers/runtimes/readers.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe::xdebug {
namespace {

struct Line {
  enum class Kind { malformed, header, start, entry, exit, value, last_time, end };

  Kind kind = Kind::malformed;
  std::uint64_t level = 0;
  std::uint64_t number = 0;
  Time time = 0;
  std::string_view function{};
  std::string_view included{};
};

Line parse_line(std::string_view text) {
  using enum Line::Kind;
  if (text.starts_with("Version: ") || text.starts_with("File format: ")) return {header};
  if (text.starts_with("TRACE START [")) return {start};
  if (text.starts_with("TRACE END ")) return {end};
  const bool is_last_time = text.starts_with("\t\t\t");
  const auto level = parse_integer<std::uint64_t>(take_until(text, '\t'));
  const auto number = parse_integer<std::uint64_t>(take_until(text, '\t'));
  const std::string_view type = take_until(text, '\t');
  if (level && (type == "R" || type == "A")) return {value};
  const auto seconds = parse_decimal(take_until(text, '\t'));
  const Time time = seconds ? scale_to_whole(*seconds, billion).value_or(-1) : -1;
  if (time < 0 || !is_digits(take_until(text, '\t'))) return {};
  if (is_last_time) return {.kind = last_time, .time = time};
  if (!level || !number) return {};
  if (type == "1" && text.empty()) return {exit, *level, *number, time};
  const std::string_view function = take_until(text, '\t');
  if (type != "0" || function.empty() || !is_digits(take_until(text, '\t'))) return {};
  return {entry, *level, *number, time, function, take_until(text, '\t')};
}

class Reader final : public StreamReader {
 public:
  explicit Reader(const OpenRequest& request)
      : symbols_(request.symbols), limits_(request.limits), thread_(symbols_.intern(ThreadText{})) {}

  void read(ByteSource& input, Batch& out) override {
    for_each_piece(input, limits_, out, [&](const Lines& lines, std::uint64_t first) {
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (lines[i].empty()) continue;
        line_ = first + i;
        const Line line = parse_line(lines[i]);
        if (lines.may_be_cut(i) && is_in_trace_ && line.kind != Line::Kind::end) {
          out.cut_off(line_, lines[i]);
        } else if (line.kind == Line::Kind::malformed) {
          out.skip(line_, "this is no line of an Xdebug trace", lines[i]);
        } else {
          take(line, out);
        }
      }
    });
    end_trace(out);
  }

 private:
  struct Call {
    std::uint64_t number;
    FrameId frame;
  };

  void take(const Line& line, Batch& out) {
    using enum Line::Kind;
    now_ = std::max(now_, start_ + std::min(line.time, INT64_MAX - start_));
    if (line.kind == start || line.kind == end) {
      if (line.kind == end) is_in_trace_ = false;
      end_trace(out);
      is_in_trace_ = line.kind == start;
    } else if (line.kind == entry) {
      // A fatal error leaves calls without an exit, and shutdown functions run after it.
      if (line.level == 1) abandon_calls(out);
      begin({line.number, frame_of(line)}, out);
    } else if (line.kind == exit) {
      take_exit(line.number, out);
    } else if (line.kind == value) {
      out.tally({runtime_counter("xdebug.value")});
    }
  }

  /// An included file is named as Xdebug's profiler names it. `eval` has its code in that field.
  FrameId frame_of(const Line& line) {
    std::string name(line.function);
    if (!line.included.empty() && name != "eval") name.append("::").append(line.included);
    return symbols_.intern(FrameText{name});
  }

  /// Only a fiber makes calls end out of order. It is suspended when the call that runs it exits, and resumed
  /// when its own innermost call does.
  void take_exit(std::uint64_t number, Batch& out) {
    if (auto fiber = suspended_.extract(number)) {
      suspended_calls_ -= fiber.mapped().size();
      for (const Call& call : fiber.mapped()) begin(call, out);
    }
    const auto found = depths_.find(number);
    if (found == depths_.end()) return out.tally({runtime_counter("xdebug.earlier_call")});
    const std::size_t depth = found->second;
    if (depth + 1 < open_.size()) {
      suspended_[open_.back().number].assign(open_.begin() + static_cast<std::ptrdiff_t>(depth) + 1,
                                             open_.end());
      limits_.whole_mib.check_bytes((suspended_calls_ += open_.size() - depth - 1) * 128);
    }
    while (open_.size() > depth) end_innermost(CallEvent::Kind::end, out);
  }

  void begin(const Call& call, Batch& out) {
    limits_.depth.check(open_.size() + 1);
    depths_[call.number] = open_.size();
    open_.push_back(call);
    out.add(CallEvent{.line = line_, .time = now_, .thread = thread_, .frame = call.frame});
  }

  void end_innermost(CallEvent::Kind kind, Batch& out) {
    depths_.erase(open_.back().number);
    open_.pop_back();
    out.add(CallEvent{.kind = kind, .line = line_, .time = now_, .thread = thread_});
  }

  void abandon_calls(Batch& out) {
    while (!open_.empty()) end_innermost(CallEvent::Kind::missing_end, out);
  }

  /// Each trace has its own clock and numbers, so one that was appended is placed after the one before.
  void end_trace(Batch& out) {
    if (is_in_trace_) out.tally({runtime_counter("xdebug.cut")});
    abandon_calls(out);
    suspended_.clear();
    suspended_calls_ = 0;
    start_ = now_;
  }

  Symbols& symbols_;
  Limits limits_;
  ThreadId thread_;
  std::uint64_t line_ = 0;
  Time start_ = 0;
  Time now_ = 0;
  bool is_in_trace_ = false;
  std::vector<Call> open_;
  std::map<std::uint64_t, std::size_t> depths_;           ///< Each open call's index, by its number.
  std::map<std::uint64_t, std::vector<Call>> suspended_;  ///< By the number of the innermost call.
  std::size_t suspended_calls_ = 0;
};

Likeness sniff(const Head& head) {
  const std::string_view start = head.text().substr(0, 1000);
  if (!contains(start, "File format: ") || !contains(start, "TRACE START [")) return Likeness::none;
  return weigh_lines(head,
                     [](std::string_view line) { return parse_line(line).kind != Line::Kind::malformed; })
      .likeness();
}

OpenedInput open(const OpenRequest& request) {
  return {{.format = "xdebug",
           .sources = {CallLog::source(request.name)},
           .metrics = {Metric::samples(), {"time", "us", Measure::wall}},
           .default_metric = 1,
           .call_log = CallLog{}},
          std::make_unique<Reader>(request)};
}

}  // namespace
}  // namespace stackpipe::xdebug

stackpipe::ReaderType stackpipe::xdebug_reader() {
  return {.about = {.name = "xdebug",
                    .summary = "A function trace of PHP's Xdebug, with xdebug.trace_format=1",
                    .example = "xdebug: trace.xt"},
          .sniff = xdebug::sniff,
          .open = xdebug::open,
          .sample =
              "Version: 3.2.0\nFile format: 4\nTRACE START [2026-01-31 12:30:05.000000]\n"
              "1\t0\t0\t0.000100\t4096\t{main}\t1\t\tapp.php\t0\t0\n"
              "2\t1\t0\t0.000200\t4096\tparse\t1\t\tapp.php\t7\t0\n"
              "2\t1\t1\t0.000500\t4096\n1\t0\t1\t0.000600\t4096\n\t\t\t0.000700\t4096\n"
              "TRACE END   [2026-01-31 12:30:05.000700]\n"};
}
