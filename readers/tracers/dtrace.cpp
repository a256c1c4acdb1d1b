#include <utility>

#include "core/text/escape.hpp"
#include "core/text/fingerprint_cache.hpp"
#include "readers/builtin.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/evidence.hpp"
#include "readers/shared/record_reader.hpp"
#include "readers/tracers/stack_counts.hpp"

namespace stackpipe::tracers::dtrace {
namespace {

/// DTrace indents a frame by 14 spaces and other keys by 2. A helper's frames have no module.
bool is_frame(std::string_view line) {
  const std::string_view text = trim_left(line);
  return contains(text, "`") || text.starts_with("0x") ||
         (line.size() - text.size() >= 12 && !parse_decimal(text) && !contains(text, "    "));
}

/// Matches DTrace's own messages, its `CPU ID FUNCTION:NAME` header, and the probe's row under that header.
bool is_chatter(std::string_view line) {
  const std::string_view first = take_word(line);
  const std::string_view second = take_word(line);
  return first == "dtrace:" || first == "^C" || (first == "CPU" && second == "ID") ||
         (is_digits(first) && is_digits(second) && contains(line, ":"));
}

class Parser final : public RecordParser {
 public:
  explicit Parser(CountedStack empty_stack) : stack_(std::move(empty_stack)) {}

  void parse(const Lines& lines, Batch& out) override {
    std::size_t first = npos;
    stack_.clear();
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string_view line = lines[i];
      if (line.empty()) stack_.end_stack();
      if (line.starts_with("dtrace:") && contains(line, "drop"))
        out.tally({counter("dtrace.drops"), printable(line)});
      if (is_blank_or_comment(line) || is_chatter(line)) continue;
      if (contains(line, "--- Distribution ---")) {
        out.skip(std::min(i, std::exchange(first, npos)), "the value is no count or sum, but a quantize()",
                 "");
        stack_.clear();
        while (i + 1 < lines.size() && contains(lines[i + 1], "|")) ++i;
        continue;
      }
      // A number before a frame is a key, such as a pid. DTrace pads a value to 17 columns, and a key to
      // fewer.
      const bool is_before_blank = i + 1 == lines.size() || lines[i + 1].empty();
      std::string_view keys = line;
      const std::string_view last_word = take_last_word(keys);
      const bool ends_entry =
          is_before_blank || !is_frame(lines[i + 1]) || (keys.empty() && line.size() >= 17);
      const bool is_count =
          is_digits(last_word) && !is_frame(keys) && is_blank(line[0]) && (stack_.has_frames() || ends_entry);
      first = std::min(first, i);
      if (is_count) {
        take_keys(keys);
        stack_.finish(std::exchange(first, npos), parse_decimal(last_word).value_or(Decimal{}), out);
      } else if (is_frame(line)) {
        stack_.add_frame(frame_for(trim_left(line)));
      } else if (is_blank(line[0]) && !is_before_blank) {
        take_keys(line);
      } else {
        out.skip(lines, i, "neither a frame, a key nor a count");
        if (first == i) first = npos;
      }
    }
    if (first != npos) out.cut_off(first, lines[first]);
  }

 private:
  void take_keys(std::string_view line) {
    while (!(line = trim_left(line)).empty()) {
      const std::size_t end = std::min(line.size(), line.find("  "));
      stack_.add_key(line.substr(0, end));
      line.remove_prefix(end);
    }
  }

  CountedStack::Frame frame_for(std::string_view text) {
    return known_.get(Fingerprint::of(text), [&] {
      const std::string_view module = contains(text, "`") ? take_until(text, '`') : "";
      const bool is_unknown = !module.empty() && text.starts_with("0x");
      const bool is_kernel = module == "unix" || module == "genunix" || module == "kernel" ||
                             module == "mach_kernel" || module.starts_with("kernel.");
      return stack_.frame_for({is_unknown ? '[' + std::string(module) + ']' : function_of(text), module},
                              is_kernel);
    });
  }

  CountedStack stack_;
  FingerprintCache<CountedStack::Frame> known_;
};

bool starts_record(std::string_view line, std::string_view previous) {
  return line.empty() && is_digits(trim_left(previous));
}

bool has_counted_stack(const Lines& lines) {
  bool has_module = false;
  for (std::size_t i = 0; i + 1 < std::min<std::size_t>(lines.size(), 2000); ++i) {
    if (lines[i].starts_with("```")) continue;
    has_module = has_module || contains(lines[i], "`") || lines[i].starts_with("dtrace:");
    std::string_view frame = lines[i];
    std::string_view next =
        lines[lines[i + 1].empty() && i + 2 < lines.size() && contains(frame, "`") ? i + 2 : i + 1];
    const bool is_before_count = is_digits(take_last_word(next)) && !is_frame(next) && is_frame(frame) &&
                                 !parse_decimal(take_last_word(frame));
    const bool is_bare = contains(lines[i], "`") ? !contains(lines[i], " (/") : next.empty();
    if (is_before_count && is_bare && (has_module || trim_left(lines[i]).starts_with("0x"))) return true;
  }
  return false;
}

/// Matches module`function, or a bare address.
bool is_typical_frame(std::string_view line) {
  line = trim_left(line);
  if (consume_prefix(line, "0x")) return is_hex(line);
  if (std::ranges::count(line, '`') != 1) return false;
  const std::string_view module = take_until(line, '`');
  return !module.empty() && !line.empty() && !is_blank(module.back()) && !is_blank(line.front());
}

Likeness sniff(const Head& head) {
  if (!has_counted_stack(head.lines())) return Likeness::none;
  const Evidence frames = weigh_lines(head, is_typical_frame);
  if (frames.fitting == 0) return Likeness::none;
  // Keys, counts and a helper's frames are known only by their indentation.
  const Evidence all = weigh_lines(head, [](std::string_view line) {
    const bool is_padded = line.size() - trim_left(line).size() >= 12;
    return is_typical_frame(line) || is_chatter(line) || is_padded || is_digits(trim_left(line));
  });
  return 10 * frames.fitting < all.fitting ? Likeness::ambiguous : all.likeness();
}

OpenedInput open(const OpenRequest& request) {
  const Contents contents = counted_contents(request, "dtrace");
  const CountedStack empty_stack(request.symbols, contents.default_metric != 0);
  return {contents, std::make_unique<DialectReader<Parser, CountedStack>>(empty_stack, starts_record)};
}

}  // namespace
}  // namespace stackpipe::tracers::dtrace

stackpipe::ReaderType stackpipe::dtrace_reader() {
  return {.about = {.name = "dtrace",
                    .summary = "A DTrace aggregation with stacks in its keys, such as @[ustack()] = count()",
                    .example = "dtrace: stacks.txt",
                    .options = {tracers::unit_option()}},
          .sniff = tracers::dtrace::sniff,
          .open = tracers::dtrace::open,
          .sample =
              "              app`parse+0x21\n              app`main+0x118\n               12\n\n             "
              " app`main+0x12d\n                3\n"};
}
