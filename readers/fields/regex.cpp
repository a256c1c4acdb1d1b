
#include "core/text/escape.hpp"
#include "readers/builtin.hpp"
#include "readers/fields/mapping.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/line_pattern.hpp"
#include "readers/shared/record_reader.hpp"

namespace stackpipe::fields::regex {
namespace {

Mapping map_groups(const Options& options) {
  Mapping mapping;
  const std::vector<std::string> names = Pattern(options.text("pattern")).group_names();
  for (std::size_t place = 0; place < names.size(); ++place) {
    const Field group{place, names[place]};
    std::string_view name = names[place];
    if (name == "stack" || name.starts_with("stack_")) {
      mapping.stack.push_back(group);
    } else if (name == "weight" || consume_prefix(name, "weight_")) {
      mapping.weights.push_back({place, std::string(name)});
    } else if (name == "time") {
      mapping.time = group;
    } else if (name == "thread") {
      mapping.thread = group;
    } else if (name == "count") {
      mapping.count = group;
    } else if (!name.empty()) {
      mapping.labels.push_back(group);
    }
  }
  if (mapping.stack.empty())
    options.reject("the pattern needs a group called stack, such as (?<stack>\\S+)", "pattern");
  return mapping;
}

bool capture_row(LinePattern& pattern, std::string_view line, Row& row) {
  if (line.empty() || !pattern.capture(line, row)) return false;
  for (std::string_view& field : row) field = trim(field);
  return true;
}

struct RegexDialect {
  std::string pattern;
  bool ignores_unmatched;
  Layout layout;
};

class RegexParser final : public RecordParser {
 public:
  explicit RegexParser(const RegexDialect& dialect)
      : pattern_(dialect.pattern), decoder_(dialect.layout), ignores_unmatched_(dialect.ignores_unmatched) {}

  void parse(const Lines& lines, Batch& out) override {
    std::uint64_t ignored = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (capture_row(pattern_, lines[i], row_)) {
        decoder_.decode(row_, lines, i, out);
      } else if (is_blank_or_comment(lines[i])) {
        continue;
      } else if (ignores_unmatched_) {
        ++ignored;
      } else {
        out.skip(lines, i, "the pattern does not match (unmatched: ignore allows that)");
      }
    }
    if (ignored > 0) out.tally({counter("regex.unmatched")}, ignored);
  }

 private:
  LinePattern pattern_;
  RowDecoder decoder_;
  bool ignores_unmatched_;
  Row row_;
};

OpenedInput open(const OpenRequest& request) {
  LinePattern pattern(request.options.text("pattern"));
  std::vector<Row> rows;
  Row row;
  for (std::size_t i = 0; i < request.head.lines().size(); ++i) {
    if (capture_row(pattern, request.head.lines()[i], row)) rows.push_back(row);
  }
  const Layout layout("regex", map_groups(request.options), rows, request);
  const Mapping& mapping = layout.mapping;
  for (const Field& label : mapping.labels) {
    if (mapping.has_amounts() || rows.empty() || !read_number(rows[0][label.place]).is_number()) continue;
    request.notes.warn("each line counts once, and the group " + in_quotes(label.name) +
                       " is a label; to add it up, call it weight");
  }
  return {layout.contents,
          std::make_unique<DialectReader<RegexParser, RegexDialect>>(RegexDialect{
              request.options.text("pattern"), request.options.text("unmatched") == "ignore", layout})};
}

std::vector<OptionSpec> options() {
  std::vector<OptionSpec> all{
      {.name = "pattern",
       .type = OptionType::pattern,
       .help = "An RE2 pattern with groups called stack, time, thread, count or weight. Groups called "
               "stack_X are "
               "joined in order, weight_X is the metric X, and any other name is a label.",
       .is_required = true},
      {.name = "unmatched",
       .type = OptionType::choice,
       .default_value = "skip",
       .help = "Whether a line that does not match is malformed, or only counted, as suits a log of other "
               "things too.",
       .choices = {"skip", "ignore"}}};
  for (OptionSpec& option : spelling_options()) all.push_back(std::move(option));
  return all;
}

}  // namespace
}  // namespace stackpipe::fields::regex

stackpipe::ReaderType stackpipe::regex_reader() {
  return {
      .about =
          {.name = "regex",
           .summary = "Lines of a log, taken apart by the named groups of a pattern",
           .example =
               R"(regex: {path: app.log, pattern: '^(?<time>\S+) (?<stack>\S+) took (?<weight>\d+)', unit: ms})",
           .options = fields::regex::options(),
           .check = fields::regex::map_groups},
      .sniff = nullptr,
      .open = fields::regex::open,
      .sample = "12:30:05.250 main;query took 12 ms\n12:30:05.900 main;render took 3 ms\n",
      .has_custom_format = true};
}
