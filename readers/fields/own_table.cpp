#include "readers/fields/own_table.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "readers/fields/mapping.hpp"
#include "readers/fields/row_scanner.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/record_reader.hpp"

namespace stackpipe::fields::own {
namespace {

/// Undoes `\xNN`.
std::string unescaped(std::string_view text) {
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(1)) {
    const bool is_escape = text.starts_with("\\x") && text.size() >= 4 && is_hex(text.substr(2, 2));
    bytes += is_escape ? static_cast<char>(std::stoi(std::string(text.substr(2, 2)), nullptr, 16)) : text[0];
    if (is_escape) text.remove_prefix(3);
  }
  return bytes;
}

/// Removes the apostrophe that keeps a spreadsheet from evaluating a field.
std::string_view unguarded(std::string_view field) { return field.substr(field.starts_with('\'') ? 1 : 0); }

struct Columns {
  Symbols& symbols;
  char delimiter;
  std::vector<std::string> titles;
  std::vector<std::string> label_keys{};
  std::vector<std::size_t> metrics{};  ///< The metric of each column after the labels.
  std::size_t metric_count = 0;
};

class Parser final : public RecordParser {
 public:
  explicit Parser(const Columns& columns) : columns_(columns), scanner_(columns.delimiter) {}

  void parse(const Lines& lines, Batch& out) override {
    for (std::size_t index = 0; index < lines.size(); ++index) {
      scanner_.forget();
      const bool is_closed = scanner_.scan(lines[index]).status == RowScanner::Status::whole;
      const Row& row = scanner_.fields();
      if (std::ranges::all_of(row, &std::string_view::empty) || std::ranges::equal(row, columns_.titles))
        continue;
      if (!is_closed || row.size() != columns_.titles.size()) {
        out.skip(lines, index,
                 fmt::format("it has {} and not {}", count_of(row.size(), "field"), columns_.titles.size()));
      } else if (!row[0].empty() && row[1].empty()) {
        // Every stack has its function beside it, so a spreadsheet has added this row.
        out.tally({counter("table.total")});
      } else if (const std::optional<std::size_t> bad = take_values(row, out)) {
        out.skip(lines, index, in_quotes(columns_.titles[*bad]) + " is not a number of 0 or more");
      } else {
        if (lines.may_be_cut(index)) out.warn_of_open_line();
        add(row, index, out);
      }
    }
  }

 private:
  /// Returns the first column that has no amount, if any.
  std::optional<std::size_t> take_values(const Row& row, Batch& out) {
    values_.assign(columns_.metric_count, Value{});
    for (std::size_t i = 0; i < columns_.metrics.size(); ++i) {
      const std::size_t column = row.size() - columns_.metrics.size() + i;
      const auto number = read_number(row[column])
                              .under(columns_.delimiter == ';' ? DecimalMark::unknown : DecimalMark::point);
      if (!number || number->billionths < 0) return column;
      values_[columns_.metrics[i]] = out.to_value(*number);
    }
    return std::nullopt;
  }

  void add(const Row& row, std::size_t index, Batch& out) {
    Symbols& symbols = columns_.symbols;
    frames_.clear();
    for (std::string_view stack = unguarded(row[0]); !stack.empty();) {
      const std::string_view name = take_until(stack, ';');
      frames_.push_back(known_frames_.get(Fingerprint::of(name),
                                          [&] { return symbols.intern(FrameText{unescaped(name)}); }));
    }
    Labels labels;
    for (std::size_t i = 0; i < columns_.label_keys.size(); ++i) {
      for (std::string_view values = unguarded(row[first_columns.size() + i]); !values.empty();)
        labels.emplace_back(columns_.label_keys[i], unescaped(take_until(values, ';')));
    }
    const auto id_in = [](std::string_view text) {
      // pandas writes the ids of a column with gaps as fractions.
      consume_suffix(text, ".0");
      return parse_integer<std::int64_t>(text).value_or(unknown_id);
    };
    const ThreadId thread = symbols.intern(
        ThreadText{.pid = id_in(row[3]), .tid = id_in(row[4]), .name = unescaped(unguarded(row[2]))});
    out.add({.line = index, .thread = thread, .labels = symbols.intern(std::move(labels))}, frames_, values_);
  }

  const Columns& columns_;
  RowScanner scanner_;
  FingerprintCache<FrameId> known_frames_;
  std::vector<FrameId> frames_;
  std::vector<Value> values_;
};

std::vector<std::string> titles_in(const Head& head, char delimiter) {
  RowScanner scanner(delimiter);
  if (head.lines().size() == 0 || scanner.scan(head.lines()[0]).status != RowScanner::Status::whole)
    return {};
  return {scanner.fields().begin(), scanner.fields().end()};
}

}  // namespace

std::optional<char> delimiter_of(const Head& head) {
  if (!contains(head.text().substr(0, 8), first_columns[0])) return std::nullopt;
  for (const char delimiter : {',', ';', '\t'}) {
    const std::vector<std::string> titles = titles_in(head, delimiter);
    if (titles.size() > first_columns.size() &&
        std::equal(first_columns.begin(), first_columns.end(), titles.begin()))
      return delimiter;
  }
  return std::nullopt;
}

OpenedInput open(const OpenRequest& request, char delimiter) {
  Columns columns{request.symbols, delimiter, titles_in(request.head, delimiter)};
  Contents contents{.format = "table", .sources = {{.name = request.name}}, .preamble_lines = 1};
  for (std::string_view title : std::span(columns.titles).subspan(first_columns.size())) {
    if (columns.metrics.empty() && consume_prefix(title, label_prefix)) {
      columns.label_keys.push_back(unescaped(title));
    } else if (title == "samples" || title == "records" || title == "counts") {
      contents.sources[0].event.counting = title == "samples"   ? Counting::samples
                                           : title == "records" ? Counting::records
                                                                : Counting::unknown;
      columns.metrics.push_back(0);
    } else {
      const std::size_t unit = title.ends_with(')') ? title.rfind(" (") : npos;
      const Metric metric{unescaped(unguarded(title.substr(0, unit))),
                          unit == npos ? "" : unescaped(title.substr(unit + 2, title.size() - unit - 3))};
      if (std::ranges::count(contents.metrics, metric) > 0)
        request.fail("two columns are called " + in_quotes(title));
      columns.metrics.push_back(contents.metrics.size());
      contents.metrics.push_back(metric);
    }
  }
  if (std::ranges::count(columns.metrics, 0) != 1)
    request.fail("it needs one column called samples, records or counts; or set the option weight");
  contents.default_metric = columns.metrics[0];
  columns.metric_count = contents.metrics.size();
  return {contents, std::make_unique<DialectReader<Parser, Columns>>(columns)};
}

}  // namespace stackpipe::fields::own
