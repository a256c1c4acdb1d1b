#include <fmt/core.h>

#include <array>

#include "core/text/escape.hpp"
#include "readers/pprof/forms.hpp"
#include "readers/pprof/report_text.hpp"
#include "readers/shared/record_reader.hpp"

namespace stackpipe::pprof {
namespace {

struct Row {
  std::string_view flat;
  std::string_view function;
};

/// Parses a row of the form `flat flat% sum% cum cum% function`.
std::optional<Row> parse_row(std::string_view line) {
  std::array<std::string_view, 5> columns;
  for (std::string_view& column : columns) column = take_word(line);
  const bool has_shares = columns[1].ends_with('%') && columns[2].ends_with('%') && columns[4].ends_with('%');
  if (!has_shares || !is_amount(columns[0]) || !is_amount(columns[3]) || line.empty()) return std::nullopt;
  return Row{columns[0], line};
}

class TopParser final : public RecordParser {
 public:
  explicit TopParser(const ReportText& report) : report_(report) {}

  void parse(const Lines& lines, Batch& out) override {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto row = parse_row(lines[i]);
      const auto value = row ? report_.value_of(row->flat) : std::nullopt;
      if (row && !value) {
        out.skip(lines, i, "the amount is in another unit");
      } else if (row && !value->size.is_zero()) {
        report_.add(i, std::array{report_.frame_for(row->function, known_)}, LabelsId::none, *value, out);
        if (lines.may_be_cut(i)) out.warn_of_open_line();
      } else if (!row && !report_.is_preamble(lines[i]) && !marks_top(lines[i])) {
        out.skip(lines, i, "not a row of the table");
      }
    }
  }

 private:
  const ReportText& report_;
  FingerprintCache<FrameId> known_;
};

void warn_of_dropped_rows(const OpenRequest& request) {
  const Lines& lines = request.head.lines();
  for (std::size_t i = 0; i < lines.size() && !marks_top(lines[i]); ++i) {
    std::string_view line = trim_left(lines[i]);
    if (!consume_prefix(line, "Showing nodes accounting for ")) continue;
    take_word(line);
    if (const std::string_view share = take_word(line); share != "100%") {
      request.notes.warn(
          fmt::format("{}: the table lists only {} of its profile; pprof -nodefraction=0 lists all",
                      printable(request.name), printable(share)));
    }
  }
}

}  // namespace

bool marks_top(std::string_view line) {
  for (const std::string_view column : {"flat", "flat%", "sum%", "cum", "cum%"}) {
    if (take_word(line) != column) return false;
  }
  return line.empty();
}

bool fits_top(std::string_view line) { return parse_row(line) || is_report_preamble(line); }

OpenedInput open_top(const OpenRequest& request) {
  ReportText report(request, "pprof -top",
                    [](std::string_view line) { return parse_row(line).value_or(Row{}).flat; });
  report.take_total(request.head.lines(), "Showing nodes accounting for ");
  request.notes.warn(
      "pprof -top is flat: it has no callers, so each function is a stack of its own; pprof -raw has them");
  if (report.contents().sources.size() == 1) warn_of_dropped_rows(request);
  return {report.contents(), std::make_unique<DialectReader<TopParser, ReportText>>(report)};
}

}  // namespace stackpipe::pprof
