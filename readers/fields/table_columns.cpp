#include <fmt/core.h>

#include <algorithm>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/fields/table.hpp"

namespace stackpipe::fields {
namespace {

/// Whether one of the words in a column's name is among `words`.
bool has_word(const Field& column, std::initializer_list<std::string_view> words) {
  std::string name = to_lower(column.name);
  std::ranges::replace_if(
      name, [](char c) { return !is_letter(c); }, ' ');
  for (std::string_view rest = trim(name); !rest.empty();) {
    if (std::ranges::count(words, take_word(rest)) > 0) return true;
  }
  return false;
}

class ColumnPicker {
 public:
  ColumnPicker(const Shape& shape, const std::vector<Row>& rows, const OpenRequest& request)
      : shape_(shape), rows_(rows), request_(request), options_(request.options) {}

  Mapping pick() {
    // A column that the user names for one role is not also picked by its title for another.
    for (const std::string role : {"stack", "time", "thread", "weight", "count", "labels"}) {
      for (const Field& column : given(role)) used_.insert(column.place);
    }
    Mapping mapping{.stack = columns_for("stack"),
                    .time = column_for("time"),
                    .thread = column_for("thread"),
                    .count = column_for("count"),
                    .weights = columns_for("weight"),
                    .labels = given("labels")};
    if (mapping.stack.empty())
      request_.fail("no column is called stack; say which it is with the option stack. The columns are " +
                    titles_of(shape_.columns));
    if (!mapping.has_amounts() && !options_.is_given("weight") && !options_.is_given("count"))
      mapping.weights = lone_amount();
    // Where semicolons separate the fields, the decimal mark is usually a comma.
    if (shape_.delimiter == ';' || (shape_.delimiter != ',' && has_whole_numbers(mapping.weights)))
      mapping.decimal_mark = DecimalMark::unknown;
    check_header(mapping);
    if (mapping.weights.empty() && mapping.time && !options_.is_given("time"))
      check_time(*mapping.time, mapping.stack[0]);
    tell_user();
    return mapping;
  }

 private:
  [[nodiscard]] std::string titles_of(const std::vector<Field>& columns) const {
    std::vector<std::string> titles;
    for (const Field& column : columns) titles.push_back(in_quotes(shape_.titles[column.place]));
    return list_in_words(titles, "and");
  }

  [[nodiscard]] std::vector<Field> given(const std::string& role) const {
    std::vector<Field> columns;
    if (!options_.is_given(role) || options_.text(role) == "none") return columns;
    for (const std::string& name : options_.list(role)) {
      if (role == "labels" && contains(name, "=")) continue;
      const std::vector<Field> found = shape_.called(name);
      if (found.empty())
        request_.fail(fmt::format("there is no column {} for {}; {}", in_quotes(name), role,
                                  printable(suggest(name, shape_.titles))));
      if (found.size() > 1) {
        request_.fail(fmt::format("columns {} and {} are both called {}; give its number for {}",
                                  found[0].place + 1, found[1].place + 1, in_quotes(name), role));
      }
      columns.push_back(found[0]);
    }
    return columns;
  }

  std::vector<Field> columns_for(const std::string& role) {
    if (options_.is_given(role)) return given(role);
    std::vector<Field> found;
    for (const std::string& name : usual_names(role)) {
      for (const Field& column : shape_.called(name)) {
        if (used_.insert(column.place).second) found.push_back(column);
      }
    }
    if (found.size() > 1)
      request_.fail(
          fmt::format("{0} may each be the {1}; say which with the option {1}", titles_of(found), role));
    if (!found.empty() && to_lower(found[0].name) != role)
      guesses_.push_back(titles_of(found) + " as the " + role);
    return found;
  }

  std::optional<Field> column_for(const std::string& role) {
    const std::vector<Field> columns = columns_for(role);
    return columns.empty() ? std::nullopt : std::optional(columns[0]);
  }

  /// Picks the weight when no column has a usual name for one. Each row counts once only if no column could
  /// hold amounts.
  std::vector<Field> lone_amount() {
    std::vector<Field> numeric;
    for (const Field& column : shape_.columns) {
      const auto has_number = [&](const Row& row) {
        const auto quantity = parse_quantity(row[column.place]);
        return read_number(row[column.place]).is_number() ||
               (quantity && (nanoseconds_in(quantity->unit) || bytes_in(quantity->unit)));
      };
      const bool is_id = column.name.empty() || has_word(column, {"id", "pid", "tid", "line", "index", "row",
                                                                  "rank", "depth", "core", "status"});
      if (!used_.contains(column.place) && !is_id &&
          2 * std::ranges::count_if(rows_, has_number) > std::ssize(rows_))
        numeric.push_back(column);
    }
    if (numeric.empty()) return {};
    // If there is an inclusive column and a self column, only the self column can be summed.
    const auto is_inclusive = [](const Field& column) {
      return has_word(column,
                      {"total", "inclusive", "cumulative", "cum", "avg", "average", "mean", "max", "min"}) ||
             contains(column.name + column.unit, "%");
    };
    std::vector<Field> amounts = numeric;
    std::erase_if(amounts, is_inclusive);
    const bool is_plain = amounts.size() == 1 &&
                          (nanoseconds_in(amounts[0].unit) || bytes_in(amounts[0].unit) ||
                           has_word(amounts[0], {"self", "exclusive", "bytes", "size", "elapsed", "cycles",
                                                 "instructions", "objects", "allocations", "hits"}));
    if (!is_plain)
      request_.fail(
          fmt::format("the numbers in {} may be what each row weighs; set the option weight to a column, or "
                      "to none to count each row once",
                      titles_of(numeric)));
    if (amounts[0].unit.empty() && has_word(amounts[0], {"bytes"})) amounts[0].unit = "bytes";
    used_.insert(amounts[0].place);
    guesses_.push_back(titles_of(amounts) + " as the weight");
    return amounts;
  }

  /// In a column that has whole numbers such as 987, the point in 1.234 may well separate thousands.
  [[nodiscard]] bool has_whole_numbers(const std::vector<Field>& columns) const {
    return !columns.empty() &&
           std::ranges::any_of(rows_, [&](const Row& row) { return is_digits(row[columns[0].place]); });
  }

  void check_header(const Mapping& mapping) const {
    for (const Field& column : mapping.numeric_fields()) {
      if (!options_.is_given("header") &&
          (read_number(column.name).is_number() || read_clock_time(column.name)))
        request_.fail(
            fmt::format("line {} looks like a row and not like a header; set header to false or true",
                        shape_.header_line + 1));
    }
  }

  /// In many exports, a column "time" is a duration, and the rows may be sorted by it. So the column counts
  /// as a timestamp only if it rises and there is a second sign of a log: it comes before the stack, a stack
  /// repeats, or it counts from 1970.
  void check_time(const Field& column, const Field& stack) const {
    if (to_lower(column.name) != "time") return;
    std::size_t falls = 0;
    std::optional<Int128> last;
    std::set<std::string_view> stacks;
    for (const Row& row : rows_) {
      stacks.insert(row[stack.place]);
      const std::string_view text = row[column.place];
      const std::size_t digits = text.find_last_of("0123456789") + 1;
      const Readings readings = read_number(text.substr(0, digits));
      const auto number = readings.with_point ? readings.with_point : readings.with_comma;
      if (!number) continue;
      const auto time = scale_to_whole(*number, nanoseconds_in(trim(text.substr(digits))).value_or(billion))
                            .value_or(INT64_MAX);
      falls += time < last ? 1 : 0;
      last = time;
    }
    if (!last) return;
    const bool rises = 5 * falls < rows_.size() || falls == 0;
    if (rises &&
        (column.place < stack.place || stacks.size() < rows_.size() || *last >= Int128{billion} * billion))
      return;
    request_.fail(
        fmt::format("{0} {1}may be how long a row took and not when; set either weight or time to {0}",
                    titles_of({column}), rises ? "" : "does not rise, so it "));
  }

  void tell_user() {
    std::vector<Field> unused;
    for (const Field& column : shape_.columns) {
      if (!used_.contains(column.place) && !column.name.empty()) unused.push_back(column);
    }
    if (!guesses_.empty()) request_.notes.remark("the table is read with " + list_in_words(guesses_, "and"));
    if (!unused.empty()) request_.notes.remark("the table is read without " + titles_of(unused));
  }

  const Shape& shape_;
  const std::vector<Row>& rows_;
  const OpenRequest& request_;
  const Options& options_;
  std::set<std::size_t> used_;
  std::vector<std::string> guesses_;
};

}  // namespace

Mapping map_columns(const Shape& shape, const std::vector<Row>& first_rows, const OpenRequest& request) {
  return ColumnPicker(shape, first_rows, request).pick();
}

}  // namespace stackpipe::fields
