#include "readers/fields/table_columns.hpp"

#include <fmt/core.h>

#include <set>

#include "core/text/escape.hpp"

namespace stackpipe::fields {
namespace {

class ColumnPicker {
 public:
  ColumnPicker(const Shape& shape, const std::vector<Row>& rows, const OpenRequest& request)
      : shape_(shape), rows_(rows), request_(request), options_(request.options) {}

  Mapping pick() {
    // What the user names is not also taken by its name for something else.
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
    // Where semicolons part the fields, the comma is mostly the decimal mark.
    if (shape_.delimiter == ';' || (shape_.delimiter != ',' && has_whole_numbers(mapping.weights)))
      mapping.decimal_mark = DecimalMark::unknown;
    check_header(mapping);
    const bool has_amount = mapping.count || !mapping.weights.empty();
    if (!has_amount && mapping.time && !options_.is_given("time")) check_time(*mapping.time);
    tell_user(has_amount);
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

  /// Beside 987, 1.234 is as likely to be thousands.
  [[nodiscard]] bool has_whole_numbers(const std::vector<Field>& columns) const {
    return std::any_of(rows_.begin(), rows_.end(),
                       [&](const Row& row) { return !columns.empty() && is_digits(row[columns[0].place]); });
  }

  void check_header(const Mapping& mapping) const {
    std::vector<Field> numbers = mapping.weights;
    if (mapping.count) numbers.push_back(*mapping.count);
    if (mapping.time) numbers.push_back(*mapping.time);
    for (const Field& column : numbers) {
      if (!options_.is_given("header") &&
          (read_number(column.name).is_number() || read_clock_time(column.name)))
        request_.fail(
            fmt::format("line {} looks like a row and not like a header; set header to false or true",
                        shape_.header_line + 1));
    }
  }

  /// In many exports, "time" is how long something took.
  void check_time(const Field& column) const {
    if (to_lower(column.name) != "time") return;
    std::size_t falls = 0;
    std::optional<Int128> last;
    for (const Row& row : rows_) {
      const Readings readings = read_number(row[column.place]);
      const auto number = readings.with_point ? readings.with_point : readings.with_comma;
      if (!number) continue;
      falls += number->billionths < last ? 1 : 0;
      last = number->billionths;
    }
    if (!last) return;
    if (5 * falls < rows_.size() || falls == 0) {
      return request_.notes.warn(fmt::format(
          "{0} is read as when a row was taken; to say so set time, and if it is how long it took set weight",
          titles_of({column})));
    }
    request_.fail(fmt::format(
        "{0} does not rise, so it may be how long a row took and not when; set either weight or time to {0}",
        titles_of({column})));
  }

  void tell_user(bool has_amount) {
    std::vector<Field> unused;
    std::vector<Field> numeric;
    for (const Field& column : shape_.columns) {
      if (used_.contains(column.place) || column.name.empty()) continue;
      unused.push_back(column);
      if (!rows_.empty() && read_number(rows_[0][column.place]).is_number()) numeric.push_back(column);
    }
    if (!guesses_.empty()) request_.notes.remark("the table is read with " + list_in_words(guesses_, "and"));
    if (!unused.empty()) request_.notes.remark("the table is read without " + titles_of(unused));
    if (!has_amount && !numeric.empty() && !options_.is_given("weight") && !options_.is_given("count")) {
      request_.notes.warn(fmt::format(
          "each row counts once, although there are numbers in {}; set weight to a column, or to none",
          titles_of(numeric)));
    }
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
