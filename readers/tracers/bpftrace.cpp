#include "core/text/escape.hpp"
#include "core/text/fingerprint_cache.hpp"
#include "readers/builtin.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/evidence.hpp"
#include "readers/shared/record_reader.hpp"
#include "readers/tracers/stack_counts.hpp"

namespace stackpipe::tracers::bpftrace {
namespace {

/// Returns the `@name` of a line that starts with `@name[`.
std::optional<std::string_view> map_opened_by(std::string_view line) {
  line = trim_left(line);
  const std::size_t bracket = line.find('[');
  if (!line.starts_with('@') || bracket == npos) return std::nullopt;
  const std::string_view name = line.substr(1, bracket - 1);
  return std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; })
             ? std::optional(line.substr(0, bracket))
             : std::nullopt;
}

/// Takes `]: 12` off the end of a line.
std::optional<Decimal> take_amount(std::string_view& line) {
  std::string_view rest = line;
  const auto amount = parse_decimal(take_last_word(rest));
  if (!amount || amount->billionths < 0 || !consume_suffix(rest, "]:")) return std::nullopt;
  line = rest;
  return amount;
}

/// Parses `symbol+offset@file:line`. In perf mode an address precedes it and `(module)` follows it.
FrameText parse_frame(std::string_view line) {
  FrameText frame;
  frame.inlined = consume_prefix(line, "[inlined] ") || consume_suffix(line, " (inlined)");
  std::string_view rest = line;
  // A longer hex word is a build id. It stays, as nothing else tells the offsets of two libraries apart.
  if (const std::string_view address = take_word(rest);
      address.size() <= 16 && is_hex(address) && !rest.empty()) {
    line = trim_left(rest);
    if (const std::size_t opening = std::min(line.rfind(" (/"), line.rfind(" (["));
        opening != npos && line.ends_with(')')) {
      frame.module = line.substr(opening + 2, line.size() - opening - 3);
      line = line.substr(0, opening);
    }
  }
  // Names and paths may hold an @ too.
  const auto follows_offset = [&](std::size_t at) {
    const std::size_t plus = line.rfind('+', at);
    return plus != npos && is_digits(line.substr(plus + 1, at - plus - 1));
  };
  std::size_t at = line.find('@');
  while (at != npos && !frame.inlined && !follows_offset(at)) at = line.find('@', at + 1);
  const std::size_t colon = line.rfind(':');
  if (const auto number = parse_integer<std::uint32_t>(line.substr(colon + 1));
      number && at < colon && colon != npos) {
    frame.file = line.substr(at + 1, colon - at - 1);
    frame.line = *number;
    line = line.substr(0, at);
  }
  frame.name = line;
  return frame;
}

struct Dialect {
  Symbols& symbols;
  bool has_unit;
  std::string map;
};

class Parser final : public RecordParser {
 public:
  explicit Parser(const Dialect& dialect) : dialect_(dialect), stack_(dialect.symbols, dialect.has_unit) {}

  void parse(const Lines& lines, Batch& out) override {
    for (std::size_t i = 0; i < lines.size();) {
      const std::string_view line = trim_left(lines[i]);
      if (map_opened_by(line)) {
        i = take_entry(lines, i, out);
        continue;
      }
      if (line.starts_with('@')) {
        out.tally({counter("bpftrace.keyless_map")});
      } else if (!is_blank_or_comment(line) && !line.starts_with("Attach") && line != "^C") {
        out.skip(lines, i, "not part of a map's entry");
      }
      ++i;
    }
  }

 private:
  /// Returns the index of the first line after the entry.
  std::size_t take_entry(const Lines& lines, std::size_t first, Batch& out) {
    const std::string_view map = map_opened_by(lines[first]).value_or("");
    stack_.clear();
    std::size_t i = first;
    for (; i < lines.size() && (i == first || !map_opened_by(lines[i])); ++i) {
      std::string_view line = trim_left(lines[i]).substr(i == first ? map.size() + 1 : 0);
      const auto amount = take_amount(line);
      if (!amount && (line.ends_with("]:") || contains(line, "]: "))) {
        out.skip(first, "the value is no count or sum, but a hist(), a stats() or negative", lines[first]);
        for (++i; i < lines.size() && !lines[i].empty() && !lines[i].starts_with('@');) ++i;
        return i;
      }
      if (i == first || amount || line.starts_with(',')) {
        take_keys(line);
      } else if (!line.empty()) {
        take_frame(line);
      }
      if (!amount) continue;
      if (map == dialect_.map) {
        stack_.finish(first, *amount, out);
      } else {
        out.tally({counter("bpftrace.other_map"), printable(map)});
      }
      return i + 1;
    }
    if (i == lines.size() && lines.ending() != Lines::Ending::more_follows) {
      out.cut_off(first, lines[first]);
    } else {
      out.skip(first, "an entry does not end in ']: COUNT'", lines[first]);
    }
    return i;
  }

  void take_keys(std::string_view line) {
    stack_.end_stack();
    while (!line.empty()) stack_.add_key(trim(take_until(line, ',')));
  }

  void take_frame(std::string_view line) {
    stack_.add_frame(known_.get(Fingerprint::of(line), [&] {
      FrameText frame = parse_frame(line);
      const std::string name = function_of(frame.name);
      frame.name = name;
      return stack_.frame_for(frame, line.starts_with("ffff"));
    }));
  }

  const Dialect& dialect_;
  CountedStack stack_;
  FingerprintCache<CountedStack::Frame> known_;
};

bool starts_record(std::string_view line, std::string_view /*previous*/) {
  return map_opened_by(line).has_value();
}

/// Returns the first map that has a stack in its key. Such a key runs over several lines.
std::optional<std::string_view> first_map_of_stacks(const Lines& lines) {
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto map = map_opened_by(lines[i]);
    if (map && (lines[i].ends_with('[') || lines[i].ends_with(','))) return map;
  }
  return std::nullopt;
}

Likeness sniff(const Head& head) {
  if (!contains(head.text(), "@") || !first_map_of_stacks(head.lines())) return Likeness::none;
  Evidence evidence;
  std::size_t open_lines = 0;  // The lines of the current entry, until its value is seen.
  for (std::size_t i = 0; i < head.lines().size(); ++i) {
    std::string_view line = trim_left(head.lines()[i]);
    const bool is_histogram_row = line.starts_with('[') && line.ends_with('|');
    if (is_blank_or_comment(line) || is_histogram_row) continue;
    if (map_opened_by(line)) {
      evidence.others += std::exchange(open_lines, 0);
    } else if (open_lines == 0) {
      if (!line.starts_with('@') && !line.starts_with("Attach")) ++evidence.others;
      continue;
    }
    ++open_lines;
    if (line.ends_with("]:") || contains(line, "]: ")) evidence.fitting += std::exchange(open_lines, 0);
  }
  return std::max(evidence.likeness(), Likeness::ambiguous);
}

OpenedInput open(const OpenRequest& request) {
  std::string map(first_map_of_stacks(request.head.lines()).value_or("@"));
  if (const std::string& given = request.options.text("map"); !given.empty())
    map = given.starts_with('@') ? given : '@' + given;
  const Contents contents = counted_contents(request, "bpftrace");
  const Dialect dialect{request.symbols, contents.default_metric != 0, map};
  return {contents, std::make_unique<DialectReader<Parser, Dialect>>(dialect, starts_record)};
}

}  // namespace
}  // namespace stackpipe::tracers::bpftrace

stackpipe::ReaderType stackpipe::bpftrace_reader() {
  return {
      .about = {.name = "bpftrace",
                .summary =
                    "A bpftrace map with stacks in its keys, such as @[kstack, ustack, comm] = count()",
                .example = "bpftrace: stacks.txt",
                .options = {{.name = "map",
                             .help = "The map to read, in place of the first that has stacks."},
                            tracers::unit_option()}},
      .sniff = tracers::bpftrace::sniff,
      .open = tracers::bpftrace::open,
      .sample =
          "Attaching 1 probe...\n@[\n    parse+33\n    main+280\n, app]: 12\n@[\n    main+301\n, app]: 3\n"};
}
