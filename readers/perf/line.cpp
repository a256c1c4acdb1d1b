#include "readers/perf/line.hpp"

#include <cstring>

#include "core/text/strings.hpp"

namespace stackpipe::perf {
namespace {

std::string_view without_offset(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && is_hex_digit(text[start - 1])) --start;
  std::string_view before = text.substr(0, start);
  return start < text.size() && consume_suffix(before, "+0x") ? before : text;
}

/// Finds the `(` of the `(module)` that ends `text`. Symbols and paths may both hold spaces and parentheses.
std::size_t module_start(std::string_view text, const Layout& layout) {
  if (!text.ends_with(')')) return npos;
  // Nearly always it is the last `(`, which is far quicker to search for alone.
  if (const auto* last = static_cast<const char*>(::memrchr(text.data(), '(', text.size()));
      last != nullptr && last != text.data() && is_blank(last[-1]) && (last[1] == '/' || last[1] == '['))
    return last - text.data();
  std::size_t balanced = npos;
  std::ptrdiff_t depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] != '(') continue;
    --depth;
    if (at > 0 && !is_blank(text[at - 1])) continue;
    const std::string_view before = trim_right(text.substr(0, at));
    const bool follows_offset = without_offset(before).size() < before.size();
    if (follows_offset || text[at + 1] == '/' || text[at + 1] == '[' || text.substr(at) == "(inlined)")
      return at;
    if (depth == 0 && balanced == npos) balanced = at;
  }
  return layout.has_modules ? balanced : npos;
}

std::optional<SourceLine> parse_source_line(std::string_view line) {
  SourceLine source;
  line = trim(line);
  source.is_inlined = consume_suffix(line, " (inlined)");
  line = line.substr(0, line.find(" (discriminator "));
  if (const std::size_t open = line.rfind('['); open != npos && line.ends_with(']')) {
    const bool is_module = open > 0 && !is_blank(line[open - 1]);
    return is_module && is_hex(line.substr(open + 1, line.size() - open - 2)) ? std::optional(source)
                                                                              : std::nullopt;
  }
  const std::size_t colon = line.rfind(':');
  if (colon == npos) return std::nullopt;
  const auto number = parse_integer<std::uint32_t>(line.substr(colon + 1));
  if (!number && !line.ends_with(":?")) return std::nullopt;
  source.line = number.value_or(0);
  if (!line.starts_with("??:")) source.file = line.substr(0, colon);
  return source;
}

/// Detects the separate lines that other `-F` fields and the `--show-*` options print.
bool is_other_field(std::string_view line) {
  if (line.starts_with("\t\t[") || (line.starts_with("\t\t ") && contains(line, "/0x"))) return true;
  line = trim_left(line);
  const bool is_source_code = line.size() > 1 && line[0] == '|' && is_digit(line[1]);
  const bool is_branch_stack = line.starts_with("0x") && contains(line, "/0x");
  return is_source_code || is_branch_stack || line.starts_with("=> ") || line.starts_with("ABI:") ||
         line.starts_with("ilen:") || line.starts_with("insn:");
}

/// Detects the lines of brstackinsn: `symbol+4:`, and under it an address, a tab and an instruction.
bool is_instruction(std::string_view line) {
  if (!consume_prefix(line, "\t")) return false;
  if (line.ends_with(':')) return line.find_first_of(" \t") == npos;
  const std::string_view address = take_until(line, '\t');
  return address.size() == 16 && is_hex(address) &&
         (line.starts_with("insn: ") || line.starts_with("ilen: "));
}

/// A frame line without its tab needs more evidence than a leading hex word: "add" and "cafe" are hex too.
std::optional<FrameLine> parse_untabbed_frame(std::string_view line, const Layout& layout) {
  const bool has_source_line_indent = line.size() - trim_left(line).size() <= 2;
  auto frame = parse_frame(line, layout);
  if (!frame || !frame->module.empty() || line.front() == '\t') return frame;
  return !layout.frames_have_tabs && (frame->is_kernel_address || !has_source_line_indent) ? frame
                                                                                           : std::nullopt;
}

}  // namespace

std::optional<FrameLine> parse_frame(std::string_view text, const Layout& layout) {
  std::string_view address = take_word(text);
  consume_prefix(address, "0x");
  if (address.size() > 16 || !is_hex(address)) return std::nullopt;
  FrameLine frame;
  frame.is_kernel_address = address.size() == 16 && address.starts_with("ffff");
  text = trim_left(text);
  if (const std::size_t open = module_start(text, layout); open != npos) {
    frame.module = without_offset(text.substr(open + 1, text.size() - open - 2));
    consume_suffix(frame.module, " (deleted)");
    frame.is_inlined = frame.module == "inlined";
    if (frame.is_inlined) frame.module = {};
    text = trim_right(text.substr(0, open));
  } else if (layout.has_modules && contains(text, " (/")) {
    return std::nullopt;
  }
  frame.symbol = without_offset(text);
  return frame;
}

Line classify(std::string_view line, const Layout& layout) {
  if (is_instruction(line) || line.starts_with("[ perf record: ")) return OtherLine{};
  if (trim_left(line).starts_with(trace_error)) return Header{.tail = line, .is_side_band = true};
  if (line.front() == '\t' && layout.has_callchains) {
    if (const auto frame = parse_frame(line, layout)) return *frame;
  }
  // A time is enough to identify a header. Without times, every other kind of line is ruled out first.
  if (layout.has_time) {
    if (const auto header = parse_header(line, layout)) return *header;
  }
  if (line.starts_with("PERF_RECORD_")) return Header{.tail = line, .is_side_band = true};
  if (layout.has_callchains && layout.frames_have_tabs && line.front() == ' ' &&
      without_later_fields(line).empty())
    return OtherLine{.ends_sample = true};
  if (is_other_field(line)) return OtherLine{};
  if (layout.has_callchains || line.front() == '\t') {
    if (const auto frame = parse_untabbed_frame(line, layout)) return *frame;
  }
  const std::size_t indent = line.size() - trim_left(line).size();
  if (indent > 0 && (layout.has_time || layout.has_callchains || indent == 2)) {
    if (const auto source = parse_source_line(line)) return *source;
  }
  const bool is_comment = line[indent] == '#';
  if (!layout.has_time && layout.has_headers &&
      !(is_comment && (line.size() == indent + 1 || is_blank(line[indent + 1])))) {
    if (const auto header = parse_header(line, layout)) return *header;
  }
  return is_comment ? Line(OtherLine{}) : Line(MalformedLine{});
}

}  // namespace stackpipe::perf
