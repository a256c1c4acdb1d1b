#include "readers/builtin.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/evidence.hpp"
#include "readers/shared/record_reader.hpp"

namespace stackpipe::goroutines {
namespace {

struct Header {
  std::int64_t id;
  std::string_view status;  ///< For example, `chan receive, 5 minutes, locked to thread`.
  std::string_view labels;  ///< The text between the braces: `"a": "x"`, or `a: x`.
};

/// Parses `goroutine 7 [running]:`, which may have more text before and after the brackets.
std::optional<Header> parse_header(std::string_view line) {
  line = trim_left(line);
  if (!consume_prefix(line, "goroutine ") || !line.ends_with(':')) return std::nullopt;
  const auto id = parse_integer<std::int64_t>(take_word(line));
  take_until(line, '[');
  if (!id || !contains(line, "]")) return std::nullopt;
  const std::size_t open = line.find('{');
  const std::size_t close = line.rfind('}');
  return Header{*id, line.substr(0, std::min(line.find(']'), line.find(" labels:{"))),
                open < close && close != npos ? line.substr(open + 1, close - open - 1) : ""};
}

/// Takes a text that may be in quotes, and the `separator` after it.
std::string take_quoted(std::string_view& text, char separator) {
  text = trim_left(text);
  if (!consume_prefix(text, "\"")) return std::string(take_until(text, separator));
  std::string plain;
  for (; !text.empty() && text.front() != '"'; text.remove_prefix(1)) {
    if (text.starts_with("\\\"") || text.starts_with("\\\\")) text.remove_prefix(1);
    plain += text.front();
  }
  take_until(text, separator);
  return plain;
}

Labels labels_of(Header header) {
  Labels labels{{"state", std::string(take_until(header.status, ','))}};
  if (const std::size_t end = header.status.find(" minutes"); end != npos)
    labels.emplace_back("minutes", trim(header.status.substr(0, end)));
  while (!header.labels.empty()) {
    const std::string key = take_quoted(header.labels, ':');
    const bool is_ours = key == "state" || key == "minutes" || key == "created_by";
    labels.emplace_back(is_ours ? "label_" + key : key, take_quoted(header.labels, ','));
  }
  return labels;
}

/// Reads the file and line from a line such as `/app/main.go:21 +0x65`.
bool read_place(std::string_view line, FrameText& frame) {
  line =
      trim_left(line.substr(0, std::min({line.rfind(" +0x"), line.rfind(" fp=0x"), line.rfind(" pc=0x")})));
  const std::size_t colon = line.rfind(':');
  const auto number = colon != npos ? parse_integer<std::uint32_t>(line.substr(colon + 1)) : std::nullopt;
  frame.file = line.substr(0, colon);
  frame.line = number.value_or(0);
  return number.has_value();
}

/// Returns the name of a cgo traceback frame, which has no arguments. Advances `i` to the frame's last line.
std::optional<std::string_view> take_foreign_frame(const Lines& lines, std::size_t& i) {
  const std::string_view line = trim_left(lines[i]);
  const bool has_place = i + 1 < lines.size() && lines[i + 1].starts_with("\t");
  if (!line.starts_with("non-Go function") &&
      !(has_place && contains(lines[i + 1], "pc=0x") &&
        (!line.ends_with(')') || lines[i + 1].starts_with("\tpc=0x"))))
    return std::nullopt;
  if (has_place) ++i;
  return line.starts_with("non-Go") ? "[non-Go function]" : line;
}

/// Whether the function can be the outermost frame of a stack that has no `created by` line.
bool is_root_function(std::string_view name) {
  return name == "main.main" || name == "runtime.main" || name == "runtime.goexit";
}

/// Another goroutine's logging can land in the middle of a stack.
bool stack_goes_on_after(const Lines& lines, std::size_t i) {
  FrameText unused;
  return !lines[i - 1].empty() && i + 2 < lines.size() && lines[i + 2].starts_with("\t") &&
         read_place(lines[i + 2], unused);
}

/// Whether a stack that could be read only up to line `i` is cut off there.
bool is_cut_at(const Lines& lines, std::size_t i) {
  if (i >= lines.size() || lines[i - 1].empty() || parse_header(lines[i])) return false;
  return lines.may_be_cut(i) || lines.may_be_cut(i + 1) ||
         (i + 1 == lines.size() && lines[i].ends_with(')') && lines.ending() != Lines::Ending::more_follows);
}

std::size_t next_with_text(const Lines& lines, std::size_t i) {
  while (i < lines.size() && lines[i].empty()) ++i;
  return i;
}

class Parser final : public RecordParser {
 public:
  explicit Parser(Symbols& symbols) : symbols_(symbols) {}

  void parse(const Lines& lines, Batch& out) override {
    for (std::size_t i = 0; i < lines.size();) {
      if (const auto header = parse_header(lines[i])) {
        i = take_goroutine(*header, lines, i, out);
        continue;
      }
      // Other lines are expected, as a dump is usually part of a log, under a panic's message.
      if (!is_blank_or_comment(lines[i])) out.tally({counter("goroutines.other_line")});
      ++i;
    }
  }

 private:
  /// Whether the stack that ends before line `end` is cut off. A doubtful stack is tallied, marked and kept.
  bool is_cut_off(const Lines& lines, std::size_t end, bool has_root, Batch& out) {
    // Go prints nothing after the last stack, so only its outermost frame shows that it is complete.
    const bool is_open = !has_root && end == lines.size() && lines.ending() != Lines::Ending::more_follows &&
                         (!lines[end - 1].empty() || lines.may_be_cut(end - 1));
    if (!is_open || frames_.empty() || lines.ending() != Lines::Ending::newline)
      return is_open || is_cut_at(lines, end);
    out.tally({counter("goroutines.open_stack")});
    if (const FrameId mark = symbols_.intern(FrameText{truncated_name}); frames_.back() != mark)
      frames_.push_back(mark);
    return false;
  }

  /// Returns the index of the first line after the goroutine.
  std::size_t take_goroutine(Header header, const Lines& lines, std::size_t first, Batch& out) {
    Labels labels = labels_of(header);
    frames_.clear();
    bool has_root = false;
    std::size_t i = first + 1;
    // With GODEBUG=tracebackancestors, the stacks of ancestor goroutines follow. They are not callers.
    for (; i < lines.size() && !parse_header(lines[i]) && !lines[i].starts_with("[originating from "); ++i) {
      std::string_view line = trim_left(lines[i]);
      if (is_blank_or_comment(line) || line.starts_with("goroutine running on other thread")) continue;
      if (line.starts_with("...") && line.ends_with("elided...")) {
        frames_.push_back(symbols_.intern(FrameText{truncated_name}));
        continue;
      }
      if (const auto name = take_foreign_frame(lines, i)) {
        frames_.push_back(symbols_.intern(FrameText{*name}));
        continue;
      }
      const bool is_creator = consume_prefix(line, "created by ");
      if (!is_creator && (!line.ends_with(')') || !contains(line, "("))) {
        if (!stack_goes_on_after(lines, i)) break;
        out.skip(i, "not a frame", line);
        continue;
      }
      FrameText frame{.name = line.substr(0, is_creator ? line.find(" in goroutine ") : line.rfind('(')),
                      .inlined = line.ends_with("(...)")};
      const std::size_t next = next_with_text(lines, i + 1);
      if (next == lines.size() || !read_place(lines[next], frame)) break;
      i = next;
      has_root = is_creator || is_root_function(frame.name);
      if (!is_creator) frames_.push_back(symbols_.intern(frame));
      if (is_creator) labels.emplace_back("created_by", frame.name);
    }
    if (is_cut_off(lines, i, has_root, out)) {
      out.cut_off(first, lines[first]);
      return lines.size();
    }
    std::reverse(frames_.begin(), frames_.end());
    out.add({.line = first,
             .thread = symbols_.intern(ThreadText{.tid = header.id}),
             .labels = symbols_.intern(labels)},
            frames_, std::array{Value::whole(1)});
    return i;
  }

  Symbols& symbols_;
  std::vector<FrameId> frames_;
};

bool starts_record(std::string_view line, std::string_view /*previous*/) {
  return parse_header(line).has_value();
}

Likeness sniff(const Head& head) {
  if (!contains(head.text(), "goroutine ")) return Likeness::none;
  const Lines& lines = head.lines();
  Evidence evidence;
  bool has_banner = false;
  bool is_in_stack = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = trim_left(lines[i]);
    if (is_blank_or_comment(line)) continue;
    for (const std::string_view banner : {"panic: ", "fatal error: ", "SIGQUIT", "SIGSEGV", "SIGABRT"})
      has_banner = has_banner ||
                   (contains(line, banner) && !is_in_stack && !contains(line, "\"" + std::string(banner)));
    FrameText unused;
    const std::size_t next = next_with_text(lines, i + 1);
    if (is_in_stack && next < lines.size() && read_place(lines[next], unused)) {
      evidence.fitting += 2;
      i = next;
    } else if (parse_header(line)) {
      is_in_stack = true;
    } else {
      ++evidence.others;
    }
  }
  return is_in_stack && evidence.fitting == 0 ? Likeness::ambiguous
                                              : likeness_of_dump(head, evidence, has_banner);
}

OpenedInput open(const OpenRequest& request) {
  // A dump lists every goroutine, so its counts are records and not samples.
  return {
      {.format = "goroutines", .sources = {{.name = request.name, .event = {.counting = Counting::records}}}},
      std::make_unique<DialectReader<Parser, std::reference_wrapper<Symbols>>>(request.symbols,
                                                                               starts_record)};
}

}  // namespace
}  // namespace stackpipe::goroutines

stackpipe::ReaderType stackpipe::goroutines_reader() {
  return {.about = {.name = "goroutines",
                    .summary = "A Go goroutine dump, from a panic, SIGQUIT or /debug/pprof/goroutine?debug=2",
                    .example = "goroutines: dump.txt"},
          .sniff = goroutines::sniff,
          .open = goroutines::open,
          .sample =
              "goroutine 1 [running]:\nmain.main()\n\t/app/main.go:9 +0x1d\n\ngoroutine 7 [chan "
              "receive]:\nmain.(*Pool).work(0xc000010000)\n\t/app/pool.go:21 +0x65\n"
              "created by main.main in goroutine 1\n\t/app/main.go:8 +0x17\n"};
}
