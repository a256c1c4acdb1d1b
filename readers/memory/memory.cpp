#include "readers/memory/memory.hpp"

#include <fmt/core.h>

#include "core/text/strings.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe::memory {

Contents contents_of_sums(const OpenRequest& request, std::string format,
                          const std::vector<Metric>& metrics) {
  Contents contents{.format = std::move(format),
                    .sources = {{.name = request.name, .event = {.counting = Counting::records}}},
                    .default_metric = 1};
  contents.metrics.insert(contents.metrics.end(), metrics.begin(), metrics.end());
  return contents;
}

std::string program_in(std::string_view command) { return std::string(base_name(take_word(command))); }

std::optional<std::size_t> find_start(const Head& head, const Pattern& opens) {
  constexpr std::size_t longest_title = 10;
  for (std::size_t i = 0; i <= longest_title; ++i) {
    if (opens.matches(line_of(head, i))) return i;
  }
  return std::nullopt;
}

std::string_view line_of(const Head& head, std::size_t index) {
  return index < head.lines().size() ? head.lines()[index] : "";
}

FrameId valgrind_frame(std::string_view text, Symbols& symbols) {
  std::uint64_t address = 0;
  if (consume_prefix(text, "0x"))
    address = parse_integer<std::uint64_t>(take_until(text, ':'), 16).value_or(0);
  FrameText frame;
  if (const std::size_t at = text.rfind(" (in "); at != npos && text.ends_with(')')) {
    frame.module = text.substr(at + 5, text.size() - at - 6);
    text = text.substr(0, at);
  } else if (const std::size_t open = text.rfind(" ("); open != npos && text.ends_with(')')) {
    frame.file = text.substr(open + 2, text.size() - open - 3);
    // Rust's dhat crate puts a column after the line.
    for (std::size_t colon = frame.file.rfind(':'); colon != npos && is_digits(frame.file.substr(colon + 1));
         colon = frame.file.rfind(':')) {
      frame.line = parse_integer<std::uint32_t>(frame.file.substr(colon + 1)).value_or(0);
      frame.file = frame.file.substr(0, colon);
      text = text.substr(0, open);
    }
    if (text.size() > open || frame.file == "???") frame.file = {};
  }
  text = trim(text);
  const std::string name = text.empty() || text == "???" ? placeholder_name(frame.module, address)
                           : text == "(below main)"      ? std::string(text)
                                                         : without_arguments(demangle(text));
  frame.name = name;
  return symbols.intern(frame);
}

void LineReader::read(ByteSource& input, Batch& out) {
  for_each_piece(input, limits_, out, [&](const Lines& lines, std::uint64_t first) {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (lines[i].empty()) continue;
      line_ = first + i;
      may_be_cut_ = lines.may_be_cut(i);
      line_ < start_ ? out.tally({own_counter("memory.title")}) : take(lines[i], out);
    }
  });
  finish(out);
}

void LineReader::fail(std::string_view cause) const {
  throw RunError(fmt::format("{}:{}: {}", printable(name_), line_ + 1,
                             may_be_cut_ ? "the profile is cut off in this line" : cause));
}

std::uint64_t LineReader::number_in(std::string_view word, int base) const {
  const auto number = parse_integer<std::uint64_t>(word, base);
  if (!number) fail(word.empty() ? "a number is missing" : in_quotes(word) + " is no valid number");
  return *number;
}

}  // namespace stackpipe::memory
