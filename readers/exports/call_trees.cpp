// The call trees that Visual Studio's profiler and VTune export as CSV. Each row is a function under the last
// row that is less deep.

#include <fmt/core.h>

#include "core/text/units.hpp"
#include "readers/builtin.hpp"
#include "readers/fields/row_scanner.hpp"
#include "readers/shared/counters.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe::call_trees {
namespace {

using fields::RowScanner;

struct Header {
  std::size_t line = 0;
  char delimiter = ',';
  std::vector<std::string> titles{};

  [[nodiscard]] std::optional<std::size_t> column(std::string_view title) const {
    const auto found = std::ranges::find(titles, title);
    return found != titles.end() ? std::optional<std::size_t>(found - titles.begin()) : std::nullopt;
  }
};

/// VTune prints its progress and warnings before the header.
std::optional<Header> header_with(const Head& head, std::string_view title) {
  constexpr std::size_t longest_preamble = 100;
  for (std::size_t line = 0; line < std::min(head.lines().size(), longest_preamble); ++line) {
    for (const char delimiter : contains(head.lines()[line], title) ? std::string_view(",;\t") : "") {
      RowScanner scanner(delimiter);
      scanner.scan(head.lines()[line]);
      const Header header{line, delimiter, {scanner.fields().begin(), scanner.fields().end()}};
      if (header.titles.size() > 1 && header.column(title)) return header;
    }
  }
  return std::nullopt;
}

struct Amount {
  std::size_t column;
  double factor = 1;
  bool is_count = false;  ///< A mark in its numbers separates thousands.
};

/// Where a tool has what.
struct Columns {
  Header header;
  std::size_t name = 0;
  std::optional<std::size_t> level{};  ///< Without it, the name is indented by one space for each level.
  std::optional<std::size_t> module{};
  std::vector<Amount> amounts{};  ///< For each metric after `samples`, or for that too.
  bool counts_samples = false;
  DecimalMark mark = DecimalMark::point;
};

std::optional<Decimal> count_in(std::string_view text) {
  const Readings readings = read_number(text);
  if (!readings.with_point || !readings.with_comma)
    return readings.with_point ? readings.with_point : readings.with_comma;
  return readings.with_point->billionths > readings.with_comma->billionths ? readings.with_point
                                                                           : readings.with_comma;
}

std::optional<Decimal> number_in(std::string_view text, DecimalMark mark) {
  consume_suffix(text, "%");
  const Readings readings = read_number(trim(text));
  return readings.under(mark)  ? readings.under(mark)
         : readings.with_point ? readings.with_point
                               : readings.with_comma;
}

class TreeReader final : public StreamReader {
 public:
  TreeReader(const OpenRequest& request, Columns columns)
      : name_(request.name),
        symbols_(request.symbols),
        limits_(request.limits),
        columns_(std::move(columns)),
        scanner_(columns_.header.delimiter),
        tree_(std::make_shared<CallTree>(limits_.stacks)) {}

  void read(ByteSource& input, Batch& out) override {
    for_each_piece(input, limits_, out, [&](const Lines& lines, std::uint64_t first) {
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (first + i <= columns_.header.line || trim(lines[i]).empty() || lines[i].starts_with("vtune:"))
          continue;
        if (lines.may_be_cut(i)) out.warn_of_open_line();
        take_row(lines[i], first + i, out);
      }
    });
  }

 private:
  /// A row cannot be skipped, as the rows under it would get a wrong caller.
  [[noreturn]] void fail(std::uint64_t line, std::string_view cause) const {
    throw RunError(fmt::format("{}:{}: {}", printable(name_), line + 1, cause));
  }

  void take_row(std::string_view text, std::uint64_t line, Batch& out) {
    scanner_.forget();
    // The last title of Visual Studio is empty.
    const std::size_t width = columns_.header.titles.size() - (columns_.header.titles.back().empty() ? 1 : 0);
    if (scanner_.scan(text).status != RowScanner::Status::whole || !scanner_.fit(width))
      fail(line,
           fmt::format("the row does not have the header's {}; is it cut off?", count_of(width, "field")));
    const fields::Row& row = scanner_.fields();
    if (row[columns_.name] == columns_.header.titles[columns_.name]) return callers_.clear();
    const std::size_t depth =
        columns_.level ? parse_integer<std::size_t>(row[*columns_.level]).value_or(npos)
                       : text.find_first_not_of(" \"") -
                             (contains(text.substr(0, text.find_first_not_of(" \"")), "\"") ? 1 : 0);
    if (depth > callers_.size()) fail(line, "the row's level does not follow from those above it");
    // A spreadsheet may have added a sum below the tree.
    if (depth == 0 && !columns_.level && !callers_.empty() && row[columns_.name].starts_with("Total"))
      return out.tally({counter("table.total")});
    callers_.resize(depth);
    const std::string_view name = row[columns_.name];
    const std::string_view module =
        columns_.module && row[*columns_.module] != "[Unknown]" ? row[*columns_.module] : "";
    const NodeId caller = callers_.empty() ? NodeId::root : callers_.back();
    const bool is_total = depth == 0 && !columns_.level && name == "Total";
    callers_.push_back(is_total
                           ? caller
                           : tree_->child(caller, symbols_.intern(FrameText{.name = without_arguments(name),
                                                                            .module = module})));
    values_.assign(columns_.counts_samples ? 0 : 1, Value::whole(1));
    for (const auto& [column, factor, is_count] : columns_.amounts) {
      const auto number = row[column].empty() ? Decimal{}
                          : is_count          ? count_in(row[column])
                                              : number_in(row[column], columns_.mark);
      if (!number || number->billionths < 0) fail(line, in_quotes(row[column]) + " is no amount");
      values_.push_back(factor == 1 ? out.to_value(*number) : out.to_value(*number).scaled(factor));
    }
    out.count_toward_total(values_[0]);
    if (!std::all_of(values_.begin() + (columns_.counts_samples ? 0 : 1), values_.end(),
                     std::mem_fn(&Value::is_zero)))
      out.add({.line = line, .thread = thread_}, tree_, callers_.back(), values_);
  }

  std::string name_;
  Symbols& symbols_;
  Limits limits_;
  Columns columns_;
  RowScanner scanner_;
  std::shared_ptr<CallTree> tree_;
  ThreadId thread_ = symbols_.intern(ThreadText{});
  std::vector<NodeId> callers_;
  std::vector<Value> values_;
};

/// Calls `visit` with the fields of each whole row in the head.
template <typename Visit>
void for_each_early_row(const Head& head, const Header& header, Visit visit) {
  RowScanner scanner(header.delimiter);
  for (std::size_t line = header.line + 1; line < head.lines().size(); ++line) {
    scanner.scan(head.lines()[line]);
    if (scanner.fields().size() + 1 >= header.titles.size() &&
        scanner.fit(header.titles.size() - (header.titles.back().empty() ? 1 : 0)))
      visit(scanner.fields());
  }
}

/// The tools write numbers as the system's language does. A number such as `54,37` shows that.
DecimalMark mark_in(const Head& head, const Header& header) {
  bool has_comma = false;
  for_each_early_row(head, header, [&](const fields::Row& row) {
    for (const std::string_view field : row)
      has_comma = has_comma || (read_number(field).with_comma && !read_number(field).with_point);
  });
  return has_comma ? DecimalMark::comma : DecimalMark::point;
}

OpenedInput opened(const OpenRequest& request, Contents contents, Columns columns) {
  contents.sources = {
      {.name = request.name,
       .event = {.counting = columns.counts_samples ? Counting::samples : Counting::records}}};
  contents.default_metric = columns.counts_samples ? 0 : 1;
  return {contents, std::make_unique<TreeReader>(request, std::move(columns))};
}

std::optional<Header> vtune_header(const Head& head) {
  const std::optional<Header> header = header_with(head, "Function Stack");
  return header && header->titles[0] == "Function Stack" ? header : std::nullopt;
}

OpenedInput open_vtune(const OpenRequest& request) {
  const std::optional<Header> header = vtune_header(request.head);
  if (!header)
    request.fail(
        "it has no column Function Stack; make it with: vtune -report top-down -format csv -csv-delimiter "
        "comma");
  Columns columns{
      .header = *header, .module = header->column("Module"), .mark = mark_in(request.head, *header)};
  Contents contents{.format = "vtune", .sources = {}};
  for (std::size_t i = 0; i < header->titles.size(); ++i) {
    std::string_view title = header->titles[i];
    if (!consume_suffix(title, ":Self") || contains(title, "Rate") || contains(title, "%")) continue;
    // A title such as `CPU Time:Spin Time` is a part of another.
    const Metric metric = title == "CPU Time"
                              ? Metric{"cpu", "s"}
                              : Metric{replaced(to_lower(title), " ", "_"),
                                       title.ends_with("Time") || contains(title, "Time:") ? "s" : ""};
    if (std::ranges::count(contents.metrics, metric) > 0) continue;
    contents.metrics.push_back(metric);
    columns.amounts.push_back({i, 1, metric.unit.empty()});
  }
  if (columns.amounts.empty())
    request.fail("it has no column of self costs; add -column 'CPU Time:Self' to VTune's command");
  return opened(request, contents, columns);
}

std::optional<Header> visual_studio_header(const Head& head) {
  const std::optional<Header> header = header_with(head, "Function Name");
  return header && header->line < 10 && header->column("Level") ? header : std::nullopt;
}

/// Without a column of times, the whole time is worked out from the row whose mean time has the most digits.
std::optional<double> whole_milliseconds(const Head& head, const Columns& columns) {
  const Header& header = columns.header;
  const std::array places{header.column("Avg Elapsed Inclusive Time"), header.column("Number of Calls"),
                          header.column("Elapsed Inclusive Time %")};
  if (!std::ranges::all_of(places, &std::optional<std::size_t>::has_value)) return std::nullopt;
  std::pair<double, std::optional<double>> best;
  for_each_early_row(head, header, [&](const fields::Row& row) {
    const auto at = [&](std::size_t i) {
      const std::string_view text = row[places.at(i).value_or(0)];
      return (i == 1 ? count_in(text) : number_in(text, columns.mark)).value_or(Decimal{}).to_double();
    };
    if (std::min(at(0), at(2)) > best.first) best = {std::min(at(0), at(2)), 100 * at(0) * at(1) / at(2)};
  });
  return best.second;
}

OpenedInput open_visual_studio(const OpenRequest& request) {
  const std::optional<Header> header = visual_studio_header(request.head);
  if (!header)
    request.fail("it has no columns Level and Function Name; export the report's Call Tree as CSV");
  Columns columns{.header = *header,
                  .name = header->column("Function Name").value_or(0),
                  .level = header->column("Level"),
                  .module = header->column("Module Name"),
                  .mark = mark_in(request.head, *header)};
  Contents contents{.format = "visual_studio", .sources = {}};
  const auto add = [&](std::optional<std::size_t> column, const Metric& metric, double factor = 1) {
    if (!column) return;
    columns.amounts.push_back({*column, factor, metric.unit != "ms"});
    if (metric != Metric::samples()) contents.metrics.push_back(metric);
  };
  columns.counts_samples = header->column("Exclusive Samples").has_value();
  add(header->column("Exclusive Samples"), Metric::samples());
  if (const auto inclusive = columns.counts_samples ? header->column("Inclusive Samples") : std::nullopt) {
    for_each_early_row(request.head, *header, [&](const fields::Row& row) {
      if (!contents.stated_total)
        contents.stated_total = {
            Value::from_billionths(count_in(row[*inclusive]).value_or(Decimal{}).billionths), "samples"};
    });
  }
  const Metric time{"time", "ms", Measure::wall};
  add(header->column("Elapsed Exclusive Time"), time);
  if (const auto whole = columns.amounts.empty() ? whole_milliseconds(request.head, columns) : std::nullopt) {
    add(header->column("Elapsed Exclusive Time %"), time, *whole / 100);
    request.notes.remark(
        "the times are worked out from shares with two decimals; export the column Elapsed Exclusive Time "
        "for exact ones");
  }
  add(header->column("Exclusive Bytes"), {"alloc_space", "bytes"});
  add(header->column("Exclusive Allocations"), {"alloc_objects", ""});
  if (columns.amounts.empty()) request.fail("it has no column of exclusive samples, time or bytes");
  add(header->column("Number of Calls"), Metric::calls());
  return opened(request, contents, columns);
}

}  // namespace
}  // namespace stackpipe::call_trees

stackpipe::ReaderType stackpipe::vtune_reader() {
  return {.about = {.name = "vtune",
                    .summary = "The top-down report of Intel VTune, as CSV",
                    .example = "vtune: top-down.csv"},
          .sniff =
              [](const Head& head) {
                return call_trees::vtune_header(head) ? Likeness::certain : Likeness::none;
              },
          .open = call_trees::open_vtune,
          .sample =
              "Function Stack,CPU Time:Self,Module\nTotal,0.0,[Unknown]\n main,0.01,app\n  parse,0.25,app\n"};
}

stackpipe::ReaderType stackpipe::visual_studio_reader() {
  return {
      .about = {.name = "visual_studio",
                .summary = "The call tree of Visual Studio's profiler, as CSV",
                .example = "visual_studio: CallTreeSummary.csv"},
      .sniff =
          [](const Head& head) {
            return call_trees::visual_studio_header(head) ? Likeness::certain : Likeness::none;
          },
      .open = call_trees::open_visual_studio,
      .sample =
          "Level,Function Name,Inclusive Samples,Exclusive Samples,Module "
          "Name,\n0,\"app.exe\",30,0,\"\",\n1,\"main\",30,5,\"app.exe\",\n2,\"parse\",25,25,\"app.exe\",\n"};
}
