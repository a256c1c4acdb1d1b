#include "readers/fields/table.hpp"

#include <fmt/core.h>

#include "core/io/chunker.hpp"
#include "core/text/escape.hpp"
#include "readers/builtin.hpp"
#include "readers/fields/own_table.hpp"
#include "readers/fields/row_scanner.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/evidence.hpp"

namespace stackpipe::fields::table {
namespace {

using Status = RowScanner::Status;

constexpr std::string_view usual_delimiters = "\t,;|";

class TableParser final : public RecordParser {
 public:
  TableParser(const Shape& shape, const Layout& layout, const Names& totals)
      : shape_(shape),
        totals_(totals),
        mapping_(layout.mapping),
        scanner_(shape.delimiter),
        decoder_(layout) {}

  void parse(const Lines& lines, Batch& out) override {
    std::string_view rest = lines.text_of_first(lines.size());
    for (std::size_t index = 0; !rest.empty();) {
      scanner_.forget();
      const auto [status, size] = scanner_.scan(rest);
      if (status == Status::whole) {
        take_row(lines, index, out);
      } else if (!is_blank_or_comment(lines[index])) {
        out.skip(lines, index, "a quote is not closed");
      }
      index += static_cast<std::size_t>(std::count(rest.begin(), rest.begin() + size, '\n'));
      rest.remove_prefix(size);
    }
  }

 private:
  void take_row(const Lines& lines, std::size_t index, Batch& out) {
    const Row& row = scanner_.fields();
    const bool is_empty = std::ranges::all_of(row, &std::string_view::empty);
    if (is_empty ||
        (row.size() < std::max<std::size_t>(shape_.titles.size(), 2) && is_blank_or_comment(lines[index])))
      return;
    if (!scanner_.fit(shape_.titles.size())) {
      return out.skip(
          lines, index,
          fmt::format("it has {} and not {}", count_of(row.size(), "field"), shape_.titles.size()));
    }
    // Tables that were joined with cat repeat their header.
    if (std::equal(row.begin(), row.end(), shape_.titles.begin())) return;
    if (totals_.contains(label_of(row, mapping_))) return out.tally({counter("table.total")});
    decoder_.decode(row, lines, index, out);
  }

  const Shape& shape_;
  const Names& totals_;
  const Mapping& mapping_;
  RowScanner scanner_;
  RowDecoder decoder_;
};

class TableReader final : public RecordReader {
 public:
  TableReader(Shape shape, Layout layout, Names totals)
      : shape_(std::move(shape)), layout_(std::move(layout)), totals_(std::move(totals)) {}

  [[nodiscard]] std::size_t last_record_start(std::string_view lines) const override {
    if (!contains(lines, "\"")) return line_start(lines, lines.size() - 1);
    RowScanner scanner(shape_.delimiter);
    for (std::size_t start = 0;;) {
      const auto [status, size] = scanner.scan(lines.substr(start));
      if (status == Status::open || start + size == lines.size()) return start;
      start += size;
    }
  }

  [[nodiscard]] bool can_start_anywhere() const override { return false; }

  [[nodiscard]] std::unique_ptr<RecordParser> make_parser() const override {
    return std::make_unique<TableParser>(shape_, layout_, totals_);
  }

 private:
  Shape shape_;
  Layout layout_;
  Names totals_;
};

Shape settle_shape(const OpenRequest& request) {
  const Options& options = request.options;
  const std::string& given = options.text("delimiter");
  const std::string_view delimiters = given.empty()                      ? usual_delimiters
                                      : given == "tab" || given == "\\t" ? "\t"
                                                                         : std::string_view(given);
  if (request.head.lines().size() == 0) request.fail("it has no line end in its first MiB");
  const std::string& stack = options.text("stack");
  if (options.flag("header") && !is_digits(stack)) {
    if (auto shape = shape_with_column(request.head,
                                       stack.empty() ? usual_names("stack") : std::vector{stack}, delimiters))
      return std::move(*shape);
  }
  return commonest_shape(request.head, delimiters, options.flag("header"));
}

/// Returns the rows that have all columns. They are valid as long as `scanner`.
std::vector<Row> rows_in(std::string_view text, RowScanner& scanner, std::size_t width) {
  std::vector<Row> rows;
  while (!text.empty()) {
    const auto [status, size] = scanner.scan(text);
    const bool is_blank_line = scanner.fields() == Row{""};
    if (status == Status::whole && !is_blank_line && scanner.fit(width)) rows.push_back(scanner.fields());
    text.remove_prefix(size);
  }
  return rows;
}

OpenedInput open(const OpenRequest& request) {
  const auto is_given = [&](const char* name) { return request.options.is_given(name); };
  if (const auto delimiter = own::delimiter_of(request.head);
      delimiter && std::ranges::none_of(std::array{"stack", "weight", "count"}, is_given))
    return own::open(request, *delimiter);
  Shape shape = settle_shape(request);
  const Lines& lines = request.head.lines();
  const std::size_t preamble = request.options.flag("header") ? shape.header_line + 1 : 0;
  RowScanner scanner(shape.delimiter);
  const std::vector<Row> rows =
      rows_in(lines.text_of_first(lines.size()).substr(lines.text_of_first(preamble).size()), scanner,
              shape.titles.size());
  Layout layout("table", map_columns(shape, rows, request), rows, request);

  layout.is_leaf_first = starts_with_leaf(layout, rows, request);
  if (layout.is_leaf_first && !request.options.is_given("leaf_first"))
    request.notes.remark("the table's stacks are read as starting with the running function");
  Names totals = names_of_totals(layout, rows, request);
  Contents contents = layout.contents;
  contents.preamble_lines = preamble;
  const Mapping& mapping = layout.mapping;
  // Rows with amounts and without times are sums, in any order.
  if (!mapping.time && mapping.has_amounts()) contents.sources[0].timing = Timing::none;
  if (preamble > 1) {
    request.notes.remark(fmt::format("{}: the header is in line {}, and what is above it is ignored",
                                     printable(request.name), preamble));
  }
  return {contents, std::make_unique<TableReader>(std::move(shape), std::move(layout), std::move(totals))};
}

struct RowSurvey {
  Evidence evidence;
  bool is_about_stacks = false;  ///< True if stacks are the first column, or one has several frames.
};

/// A row fits if it is as wide as the header and has names, not a number, in the stack's column.
RowSurvey survey_rows(const Head& head, const Shape& shape) {
  std::size_t column = 0;
  for (const std::string& name : usual_names("stack")) {
    if (const std::vector<Field> found = shape.called(name); !found.empty()) column = found[0].place;
  }
  const Lines& lines = head.lines();
  RowSurvey found{.evidence = {}, .is_about_stacks = column == 0};
  // A few lines of titles are usual above a table.
  constexpr std::size_t title_lines = 10;
  found.evidence.others = shape.header_line - std::min(shape.header_line, title_lines);
  RowScanner scanner(shape.delimiter);
  std::string_view text =
      lines.text_of_first(lines.size()).substr(lines.text_of_first(shape.header_line + 1).size());
  while (!text.empty() && !found.evidence.is_enough()) {
    const auto [status, size] = scanner.scan(text);
    const std::string_view line = trim(text.substr(0, text.find('\n')));
    text.remove_prefix(size);
    if (line.starts_with("|-") || line.starts_with("| -")) return {.evidence = {.others = 1}};  // Markdown.
    if (is_blank_or_comment(line) || std::ranges::all_of(scanner.fields(), &std::string_view::empty))
      continue;
    const bool fits = status == Status::whole && scanner.fit(shape.titles.size()) &&
                      !read_number(scanner.fields()[column]).is_number();
    found.evidence.add(fits);
    if (fits && scanner.fields()[column].find_first_of(";\n") != npos) found.is_about_stacks = true;
  }
  return found;
}

Likeness sniff(const Head& head) {
  if (own::delimiter_of(head)) return Likeness::certain;
  const auto shape = shape_with_column(head, usual_names("stack"), usual_delimiters);
  if (!shape || shape->titles.size() < 2) return Likeness::none;
  // Folded stacks such as `main;stack;count 3` are separated by semicolons too.
  std::string_view header = head.lines()[shape->header_line];
  const bool may_be_folded = shape->delimiter == ';';
  if (may_be_folded && parse_decimal(take_last_word(header))) return Likeness::none;
  bool has_other_role = false;
  for (const std::string role : {"time", "thread", "weight", "count"}) {
    for (const std::string& name : usual_names(role))
      has_other_role = has_other_role || !shape->called(name).empty();
  }
  const RowSurvey rows = survey_rows(head, *shape);
  if (rows.evidence.fitting == 0 && rows.evidence.others > 0) return Likeness::none;
  if (rows.evidence.fitting < rows.evidence.others || (!has_other_role && !rows.is_about_stacks))
    return Likeness::ambiguous;
  if (has_other_role) return Likeness::certain;
  return may_be_folded && shape->header_line > 0 ? Likeness::possible : Likeness::likely;
}

std::vector<OptionSpec> options() {
  const auto column = [](const std::string& role, OptionType type, const std::string& help) {
    return OptionSpec{.name = role,
                      .type = type,
                      .help = help + (role == "labels" ? ""
                                                       : " By default, one called " +
                                                             list_in_words(usual_names(role), "or") + '.'),
                      .form = type == OptionType::text ? "a column's name or number, or none"
                                                       : "a column's name or number, a list of them, or none",
                      .takes_pairs = role == "labels"};
  };
  std::vector<OptionSpec> all{
      column("stack", OptionType::texts, "The column of stacks; several are joined, the outermost first."),
      column("time", OptionType::text,
             "When a sample was taken: a number, 12:30:05.25, or an ISO 8601 date."),
      column("thread", OptionType::text, "A thread's name or number."),
      column("weight", OptionType::texts,
             "Amounts, each of which becomes a metric; the first is the default."),
      column("count", OptionType::text, "How many samples a row stands for."),
      column("labels", OptionType::texts,
             "Columns to keep as labels, for select and group_by. KEY=VALUE gives one to every row."),
      {.name = "delimiter",
       .help = "The field delimiter. By default it is the tab, comma, semicolon or bar in the header.",
       .accepts =
           [](std::string_view text) {
             return text == "tab" || text == "\\t" || (text.size() == 1 && !contains("\"\r\n", text));
           },
       .form = "one character, or tab"},
      {.name = "total_rows",
       .type = OptionType::flag,
       .help = "Whether a row called Total holds the sum of the others, and is left out. Needed only where "
               "the numbers do not add up."},
      {.name = "header",
       .type = OptionType::flag,
       .default_value = "true",
       .help = "The columns have names. If not, give them by their numbers, from 1."}};
  for (OptionSpec& option : spelling_options()) all.push_back(std::move(option));
  return all;
}

}  // namespace
}  // namespace stackpipe::fields::table

stackpipe::ReaderType stackpipe::table_reader() {
  return {
      .about = {.name = "table",
                .summary = "CSV or TSV, with columns for the stack, time, thread, weight and labels",
                .example = "table: {path: queries.csv, weight: Elapsed, labels: [Route]}",
                .options = fields::table::options()},
      .sniff = fields::table::sniff,
      .open = fields::table::open,
      .sample = "Time,Route,Stack,Elapsed (ms)\n0.5,/cart,main;query,12.5\n0.9,/pay,\"main;lock<a, b>\",3\n",
      .has_custom_format = true,
      .is_own_output = [](const Head& head) {
        return fields::own::delimiter_of(head) ? Likeness::certain : Likeness::none;
      }};
}
