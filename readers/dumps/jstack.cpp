#include "readers/dumps/jstack.hpp"

#include "readers/builtin.hpp"
#include "readers/json/stream.hpp"
#include "readers/shared/clock_time.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe::jstack {
namespace {

/// Parses `"main" #1 prio=5 nid=0x47ac runnable`, or Thread.dump_to_file's `#1 "main"`.
std::optional<ThreadText> parse_header(std::string_view line) {
  line = trim_left(line);
  ThreadText thread;
  if (consume_prefix(line, "#")) {
    thread.tid = parse_integer<std::int64_t>(take_until(line, ' ')).value_or(unknown_id);
    if (thread.tid == unknown_id) return std::nullopt;
  }
  // Up to Java 9, jhsdb has `Thread 4102: (state = BLOCKED)`.
  if (std::string_view rest = line; consume_prefix(rest, "Thread ") && contains(rest, ": (state = ")) {
    thread.tid = parse_integer<std::int64_t>(take_until(rest, ':')).value_or(unknown_id);
    if (thread.tid != unknown_id) return thread;
  }
  // A report of a deadlock lists its threads a second time, as `"name":`.
  if (!consume_prefix(line, "\"") || !contains(line, "\"") || line.ends_with("\":")) return std::nullopt;
  thread.name = line.substr(0, line.rfind('"'));
  line.remove_prefix(thread.name.size() + 1);
  for (std::string_view word; !(word = take_word(line)).empty();) {
    // A carrier thread has no `nid=`, and gives its native id only in brackets.
    if (word.size() > 2 && word.front() == '[' && word.back() == ']')
      thread.tid = parse_integer<std::int64_t>(word.substr(1, word.size() - 2)).value_or(thread.tid);
    if (!consume_prefix(word, "nid=") && !consume_prefix(word, "Id=") && !consume_prefix(word, "t@"))
      continue;
    const int base = consume_prefix(word, "0x") ? 16 : 10;
    thread.tid = parse_integer<std::int64_t>(word, base).value_or(thread.tid);
  }
  return thread;
}

/// Parses jhsdb's ` - shop.Cart.total(int) @bci=20, line=9 (Compiled frame)`.
std::optional<FrameText> parse_jhsdb_frame(std::string_view line) {
  if (!consume_prefix(line, "- ") || !contains(line, ") @bci=")) return std::nullopt;
  FrameText frame{.name = take_until(line, '('), .kind = CodeKind::jit};
  if (const std::size_t at = line.find(", line="); at != npos) {
    line.remove_prefix(at + std::string_view(", line=").size());
    frame.line = parse_integer<std::uint32_t>(take_digits(line)).value_or(0);
  }
  return frame;
}

}  // namespace

std::optional<FrameText> parse_frame(std::string_view line) {
  line = trim_left(line);
  if (const auto frame = parse_jhsdb_frame(line)) return frame;
  const bool is_marked = consume_prefix(line, "at ") || consume_prefix(line, "at\t");
  if (!contains(line, "(") || !contains(line, ")")) return std::nullopt;
  FrameText frame{.name = trim(take_until(line, '(')), .kind = CodeKind::jit};
  if (!is_marked && (contains(frame.name, " ") || !contains(frame.name, "."))) return std::nullopt;
  // A slash ends a module prefix, unless a digit follows it as in a lambda's name.
  for (std::size_t slash = 0; (slash = frame.name.find('/')) != npos &&
                              !(slash + 1 < frame.name.size() && is_digit(frame.name[slash + 1]));) {
    frame.module = frame.name.substr(0, slash);
    frame.name.remove_prefix(slash + 1);
  }
  std::string_view place = take_until(line, ')');
  if (contains(place, "/")) frame.module = take_until(place, '/');
  if (place == "Native Method") frame.kind = CodeKind::native;
  if (!contains(place, " ")) frame.file = take_until(place, ':');
  frame.line = parse_integer<std::uint32_t>(place).value_or(0);
  return frame;
}

namespace {

std::optional<Time> time_of(std::string_view line) {
  return starts_with_date(trim_left(line)) ? read_clock_time(trim_left(line)) : std::nullopt;
}

/// Whether a line is one of the expected lines of a dump that are not part of a stack.
bool is_chatter(std::string_view line) {
  constexpr std::array starts{"- ", "0x", "}", "_java_thread_list", "_to_delete_list", "Threads class SMR",
                              "Full thread dump", "JNI global", "Locked ownable", "No compile task",
                              "Compiling:", "Number of locked", "Heap", "<", "...",
                              // jhsdb
                              "JavaThread state", "Attaching to ", "Debugger attached", "Server compiler",
                              "JVM version is", "Deadlock Detection", "No deadlocks found"};
  line = trim_left(line);
  consume_suffix(line, ":");
  return is_blank_or_comment(line) || is_digits(line) ||
         std::ranges::any_of(starts, [&](std::string_view start) { return line.starts_with(start); });
}

/// A dump's time stands above its threads, so the file is read from start to end.
class JstackReader final : public StreamReader {
 public:
  JstackReader(const OpenRequest& request, Source source)
      : symbols_(request.symbols), limits_(request.limits), source_(std::move(source)) {}

  void read(ByteSource& input, Batch& out) override {
    for_each_piece(input, limits_, out, [&](const Lines& lines, std::uint64_t first) {
      for (std::size_t i = 0; i < lines.size(); ++i) {
        limits_.depth.check(frames_.size());
        if (lines.may_be_cut(i) && thread_ && !is_after_blank_ && is_cut_short(lines, i)) {
          drop_cut_thread(out);
        } else if (take_line(lines[i], first + i, out)) {
          continue;
        } else if (thread_ && is_blank(lines[i][0]) && !is_after_blank_) {
          out.skip(first + i, "neither a frame nor a lock", lines[i]);
        } else {
          // Later frames, such as an exception's trace in a log, do not belong to the last thread.
          if (is_after_blank_) end_thread(out);
          out.tally({counter("jstack.other_line")});
        }
      }
      if (lines.ending() == Lines::Ending::cut && thread_ && !is_after_blank_) drop_cut_thread(out);
    });
    if (thread_ && !is_after_blank_) out.warn_of_open_record();
    is_truncated_ = is_truncated_ || (!is_after_blank_ && !is_at_entry_point_);
    end_thread(out);
  }

 private:
  /// Whether the input's last line, which is inside a stack and has no line end, is incomplete.
  static bool is_cut_short(const Lines& lines, std::size_t index) {
    return lines[index].empty() ? lines.is_cut_in_indentation(index) : !parse_frame(lines[index]);
  }

  /// Drops a cut-off stack. Its outer frames are missing, so it would be drawn in the wrong place.
  void drop_cut_thread(Batch& out) {
    out.cut_off(thread_.value().line, "");
    thread_.reset();
  }

  bool take_line(std::string_view line, std::uint64_t index, Batch& out) {
    // The lost bytes may have held another thread's header, so the current stack is dropped.
    if (line.find('\0') != npos) {
      out.skip(index, "it holds NUL bytes, so a part of the file is lost", "");
      thread_.reset();
      end_thread(out);
      return true;
    }
    std::string_view text = trim_left(line);
    is_after_blank_ = is_after_blank_ || text.empty();
    if (const auto header = parse_header(line)) {
      end_thread(out);
      thread_ = Record{
          .line = index, .time = time_, .period = source_.event.period, .thread = symbols_.intern(*header)};
      is_after_blank_ = is_in_report_ = false;
      for (const std::string_view state : {"RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING"}) {
        if (contains(line, "\"") && contains(line.substr(line.rfind('"')), state)) state_ = state;
      }
    } else if (text.starts_with("JNI global")) {
      end_thread(out);
    } else if (const auto time = time_of(line)) {
      end_thread(out);
      if (source_.timing == Timing::clock) time_ = *time;
    } else if (text.starts_with("Found ") && contains(text, "deadlock")) {
      end_thread(out);
      is_in_report_ = true;
      out.tally({counter("jstack.deadlock")});
    } else if (consume_prefix(text, "java.lang.Thread.State:")) {
      state_ = take_word(text);
    } else if (text == "...") {
      // ThreadInfo prints eight frames, and then this.
      is_truncated_ = thread_.has_value();
    } else if (text.starts_with("Carrying virtual thread")) {
      // This line replaces the state. A waiting virtual thread gives up its carrier unless it is pinned.
      if (state_.empty()) state_ = "RUNNABLE";
      is_carrier_ = true;
    } else if (text.starts_with("Mounted virtual thread")) {
      // The virtual thread's frames are printed after its carrier's, but run on top of them.
      carrier_depth_ = frames_.size();
    } else if (const auto frame = thread_ ? parse_frame(line) : std::nullopt) {
      if (is_carrier_ && frame->name.ends_with(".parkOnCarrierThread")) state_ = "WAITING";
      frames_.push_back(symbols_.intern(*frame));
      is_at_entry_point_ =
          frame->name.ends_with(".main") || frame->name.ends_with(".run") || frame->name.ends_with(".enter");
      is_after_blank_ = false;
    } else {
      return is_in_report_ || is_chatter(line);
    }
    return true;
  }

  void end_thread(Batch& out) {
    if (thread_ && !frames_.empty()) {
      std::rotate(frames_.begin(), frames_.begin() + static_cast<std::ptrdiff_t>(carrier_depth_),
                  frames_.end());
      if (is_truncated_) frames_.push_back(symbols_.intern(FrameText{truncated_name}));
      std::reverse(frames_.begin(), frames_.end());
      if (!state_.empty()) thread_->labels = symbols_.intern(Labels{{"state", state_}});
      out.add(*thread_, frames_, std::array{Value::whole(1)});
    }
    thread_.reset();
    frames_.clear();
    state_.clear();
    carrier_depth_ = 0;
    is_carrier_ = is_truncated_ = false;
  }

  Symbols& symbols_;
  Limits limits_;
  Source source_;
  Time time_ = 0;
  std::optional<Record> thread_;
  std::string state_;
  std::vector<FrameId> frames_;
  std::size_t carrier_depth_ = 0;
  bool is_carrier_ = false;
  bool is_at_entry_point_ = false;  ///< The last frame so far can be a thread's outermost.
  bool is_truncated_ = false;
  bool is_after_blank_ = false;
  bool is_in_report_ = false;
};

Likeness sniff(const Head& head) {
  if (is_json_dump(head.text())) return Likeness::certain;
  const Lines& lines = head.lines();
  if (head.text().find('"') == npos && head.text().find("@bci=") == npos) return Likeness::none;
  Evidence evidence;
  bool has_banner = false;
  std::size_t lines_since_header = npos / 2;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = trim_left(lines[i]);
    if (line.empty()) continue;
    // A deadlock report is free text, and ends the dump.
    if (line.starts_with("Found ") && contains(line, "deadlock") && evidence.fitting > 0) break;
    has_banner = has_banner || line.starts_with("Full thread dump");
    const bool is_frame = line != lines[i] && line.ends_with(')') && parse_frame(line);
    if (parse_header(line)) {
      lines_since_header = 0;
    } else if (lines_since_header < 3 && (is_frame || line.starts_with("java.lang.Thread.State:"))) {
      ++evidence.fitting;
      lines_since_header = 0;
    } else if (!is_chatter(line) && !time_of(line)) {
      ++evidence.others;
      ++lines_since_header;
    }
  }
  return likeness_of_dump(head, evidence, has_banner);
}

OpenedInput open(const OpenRequest& request) {
  if (starts_json_object(request.head.text())) return open_json_dump(request);
  Source source{.name = request.name, .timing = Timing::sequence};
  const Lines& lines = request.head.lines();
  for (std::size_t i = 0; i < lines.size() && !parse_header(lines[i]); ++i) {
    if (time_of(lines[i])) source.timing = Timing::clock;
  }
  apply_frequency(request.options, source);
  apply_max_gap(request.options, source);
  return {{.format = "jstack", .sources = {source}}, std::make_unique<JstackReader>(request, source)};
}

}  // namespace
}  // namespace stackpipe::jstack

stackpipe::ReaderType stackpipe::jstack_reader() {
  return {.about = {.name = "jstack",
                    .summary = "Java thread dumps, one or many, from jstack or jcmd, as text or JSON",
                    .example = "jstack: dumps.txt",
                    .options = {frequency_option(), max_gap_option()}},
          .sniff = jstack::sniff,
          .open = jstack::open,
          .sample =
              "2026-01-31 12:30:05\nFull thread dump OpenJDK 64-Bit Server VM:\n\n\"main\" #1 prio=5 "
              "nid=0x47ac runnable\n   java.lang.Thread.State: RUNNABLE\n"
              "\tat Cart.total(Cart.java:9)\n\tat Cart.main(Cart.java:17)\n\n"};
}
