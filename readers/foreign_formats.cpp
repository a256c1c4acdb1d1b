#include "core/text/pattern.hpp"
#include "readers/builtin.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe {
namespace {

std::string_view start_of(const Head& head) {
  const std::string_view text = head.text().substr(0, 1 << 16);
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
}

auto starts_with(std::string_view magic) {
  return [magic](const Head& head) { return start_of(head).starts_with(magic); };
}

bool is_binary(const Head& head) {
  // A crash can leave zeros after any file.
  const std::string_view start =
      head.text().substr(0, std::min<std::size_t>(4096, head.text().find_last_not_of('\0') + 1));
  const auto controls = static_cast<std::size_t>(std::count_if(start.begin(), start.end(), [](char c) {
    return c >= 0 && c < ' ' && !is_blank(c) && c != '\n' && c != '\x1b';
  }));
  return controls >= 8 && controls * 20 >= start.size();
}

bool is_wide_text(const Head& head) {
  static const Pattern start(R"(^\x00{0,3}(?:(?:[\t\n\r -~]\x00){5}|(?:[\t\n\r -~]\x00{3}){5}))");
  return start.matches(head.text().substr(0, 32));
}

std::string_view line_number(const Head& head, std::size_t index) {
  return trim(line_at(start_of(head), index));
}

template <typename Test>
bool has_early_line(const Head& head, Test test) {
  std::string_view text = start_of(head);
  for (int lines = 0; lines < 10; ++lines) {
    if (test(trim(take_until(text, '\n')))) return true;
  }
  return false;
}

bool is_cprofile_report(const Head& head) {
  return has_early_line(head, [](std::string_view line) {
    return is_digits(take_word(line)) && line.starts_with(" function calls ") && line.ends_with(" seconds");
  });
}

/// Each of bcc's stacks ends in `- NAME (PID)`, above its count.
bool is_bcc(const Head& head) {
  const Lines& lines = head.lines();
  for (std::size_t i = 0; i + 1 < std::min<std::size_t>(lines.size(), 300); ++i) {
    if (lines[i].starts_with("    -     ") && lines[i].ends_with(')'))
      return is_digits(trim_left(lines[i + 1]));
  }
  return false;
}

/// Detects rows such as `main;parse,1200`.
bool is_table_without_header(const Head& head) {
  bool has_nested_stack = false;
  bool has_other_line = false;
  weigh_lines(head, [&](std::string_view line) {
    if (has_other_line) return false;
    const std::size_t comma = line.rfind(',');
    std::string_view stack = line.substr(0, comma);
    // In `main;parse 1,200` the comma stands inside a count.
    const bool is_row =
        comma != npos && is_digits(line.substr(comma + 1)) && !is_digits(take_last_word(stack));
    has_nested_stack = has_nested_stack || (is_row && contains(line, ";"));
    has_other_line = !is_row && !is_blank_or_comment(line);
    return is_row;
  });
  return has_nested_stack && !has_other_line;
}

/// Profiles of other tools, with how to convert each.
std::vector<ForeignFormat> other_profiles() {
  const std::string with_pprof = "convert it with: pprof -proto PROGRAM FILE > profile.pb.gz";
  return {

      {"a thread profile in pprof's legacy form", with_pprof, starts_with("--- threadz ")},
      {"a Java profile in pprof's legacy form", "convert it with: pprof -proto FILE > profile.pb.gz",
       [](const Head& head) { return line_number(head, 1) == "format = java"; }},
      {"the text report of Python's cProfile",
       "give the file that cProfile writes with -o, or record with py-spy", is_cprofile_report},
      {"the output of a bcc tool without a first line that names it",
       "use --from bcc_profile or bcc_offcputime, or run the tool with -f, for folded stacks", is_bcc},
      {"the output of perf stat", "it has no stacks; use 'perf record -g'",
       [](const Head& head) {
         return has_early_line(head,
                               [](auto line) { return line.starts_with("Performance counter stats for "); });
       }},
      {"a recording of Austin in its full mode", "record without --full, for time, or with --memory",
       [](const Head& head) {
         return line_number(head, 0).starts_with("# austin:") &&
                has_early_line(head, [](auto line) { return line == "# mode: full"; });
       }},
      {"the output of 'jfr print --json'", "give stackpipe the .jfr file itself",
       [](const Head& head) {
         return contains(start_of(head), R"("type": "jdk.)") &&
                start_of(head).substr(0, 40).find(R"("recording")") != npos;
       }},
      {"the output of ftrace", "record with 'perf record -g -e EVENT'", starts_with("# tracer: ")},
      {"a table of stacks without a header",
       "if each row is a stack and its count, use --from 'table={header: false, stack: 1, count: 2}'",
       is_table_without_header},
  };
}

}  // namespace

void add_foreign_formats(Registry& registry) {
  for (ForeignFormat& format : other_profiles()) {
    format.is_profile = true;
    registry.add(format);
  }
  const std::vector<ForeignFormat> formats{

      {"an xz archive", "unpack it first", starts_with("\xFD\x37zXZ")},
      {"a bzip2 archive", "unpack it first", starts_with("BZh91AY")},
      {"a zip archive", "unpack it first", starts_with("PK\x03\x04")},
      {"UTF-16 or UTF-32 text without a byte order mark", "save it as UTF-8", is_wide_text},
      {"a binary file", "", is_binary},

      {"XML or SVG", "", starts_with("<?xml")},
      {"an SVG picture", "", starts_with("<svg")},
      {"a web page", "",
       [](const Head& head) { return to_lower(start_of(head).substr(0, 14)) == "<!doctype html"; }},
      {"the output of perf report", "use 'perf script'",
       [](const Head& head) { return contains(start_of(head), "\n# Total Lost Samples:"); }},
  };
  for (const ForeignFormat& format : formats) registry.add(format);
}

}  // namespace stackpipe
