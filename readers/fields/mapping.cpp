#include "readers/fields/mapping.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/shared/clock_time.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::fields {
namespace {

class BadField : public std::runtime_error {
 public:
  BadField(const Field& field, std::string_view fault)
      : std::runtime_error(fmt::format("{} {}", in_quotes(field.name), fault)) {}
};

DecimalMark settle_decimal_mark(const Mapping& mapping, const std::vector<Row>& rows,
                                const OpenRequest& request) {
  const std::string& chosen = request.options.text("decimal");
  if (chosen != "auto") return chosen == "point" ? DecimalMark::point : DecimalMark::comma;
  const std::vector<Field> numbers = mapping.numeric_fields();

  std::vector<std::string_view> for_point;
  std::vector<std::string_view> for_comma;
  std::string_view doubtful;
  bool has_point = false;
  for (const Row& row : rows) {
    for (const Field& field : numbers) {
      has_point = has_point || contains(row[field.place], ".");
      const Readings readings = read_number(row[field.place]);
      if (!readings.is_number()) continue;
      if (!readings.with_comma) for_point.push_back(row[field.place]);
      if (!readings.with_point) for_comma.push_back(row[field.place]);
      if (doubtful.empty() && !readings.under(mapping.decimal_mark)) doubtful = row[field.place];
    }
  }
  constexpr std::string_view advice = "set decimal to point or comma";
  if (!for_point.empty() && !for_comma.empty()) {
    request.fail(fmt::format("it has numbers such as {} and such as {}; {}", in_quotes(for_point[0]),
                             in_quotes(for_comma[0]), advice));
  }
  if (!for_point.empty()) return DecimalMark::point;
  if (!for_comma.empty()) return DecimalMark::comma;
  if (!doubtful.empty())
    request.fail(fmt::format("{} may be a fraction or thousands; {}", in_quotes(doubtful), advice));
  return has_point ? DecimalMark::point : mapping.decimal_mark;
}

void settle_clock(const Field& field, const std::vector<Row>& rows, Layout& layout) {
  std::vector<Time> times;
  std::optional<Time> first;
  for (const Row& row : rows) {
    const auto time = read_clock_time(row[field.place]);
    if (time && times.empty()) layout.has_dates = starts_with_date(row[field.place]);
    if (time) times.push_back(*time);
    const auto number = read_number(row[field.place]).under(layout.mapping.decimal_mark);
    if (!first) first = number ? scale_to_whole(*number, layout.time_unit) : time;
  }
  layout.first_time = first.value_or(0);
  if (times.empty() || layout.has_dates) return;
  // Log lines may be slightly out of order, but only midnight sets the time back by half a day.
  const auto falls = [](Time before, Time after) {
    return before - after > one_hour && before - after < 12 * one_hour;
  };
  if (std::ranges::adjacent_find(times, falls) == times.end()) layout.day_start = times[0] - one_hour;
}

}  // namespace

std::vector<Field> Mapping::numeric_fields() const {
  std::vector<Field> numbers = weights;
  if (count) numbers.push_back(*count);
  if (time) numbers.push_back(*time);
  return numbers;
}

std::vector<OptionSpec> spelling_options() {
  return {{.name = "separator",
           .default_value = ";",
           .help = "What stands between the frames of a stack. A line break does too.",
           .accepts = [](std::string_view text) { return !text.empty(); },
           .form = "a text that is not empty"},
          {.name = "leaf_first",
           .type = OptionType::flag,
           .default_value = "false",
           .help = "A stack starts with the running function, as a backtrace does. Where it is not set, a "
                   "table's rows may show it."},
          {.name = "unit", .help = "What the first weight is in: ns, ms, bytes, cycles or any other word."},
          time_unit_option("s"),
          {.name = "decimal",
           .type = OptionType::choice,
           .default_value = "auto",
           .help = "The decimal mark. With auto, numbers that do not show it are an error.",
           .choices = {"auto", "point", "comma"}},
          frequency_option(),
          max_gap_option()};
}

Layout::Layout(const std::string& format, Mapping fields, const std::vector<Row>& first_rows,
               const OpenRequest& request)
    : mapping(std::move(fields)),
      contents{.format = format, .sources = {{.name = request.name}}},
      symbols(request.symbols),
      separator(request.options.text("separator")),
      is_leaf_first(request.options.flag("leaf_first")),
      time_unit(nanoseconds_in(request.options.text("time_unit")).value()),
      needs_times(request.needs.is_ordered()) {
  const Options& options = request.options;
  mapping.decimal_mark = settle_decimal_mark(mapping, first_rows, request);
  if (mapping.time && !mapping.time->unit.empty() && !options.is_given("time_unit")) {
    const auto unit = nanoseconds_in(mapping.time->unit);
    if (!unit)
      request.fail(fmt::format("{} is no unit of time; set time_unit", in_quotes(mapping.time->unit)));
    time_unit = *unit;
  }
  if (mapping.time) settle_clock(*mapping.time, first_rows, *this);
  if (options.is_given("unit")) {
    if (mapping.weights.empty()) options.reject("unit is that of a weight, and there is none", "unit");
    mapping.weights[0].unit = options.text("unit");
  }
  for (const Field& weight : mapping.weights) {
    const Metric metric{to_lower(weight.name), weight.unit};
    if (std::ranges::count(contents.metrics, metric) > 0)
      request.fail(
          fmt::format("the weight {} would be a second metric of that name", in_quotes(weight.name)));
    contents.metrics.push_back(metric);
    contents.default_metric = 1;
  }
  Source& only = contents.sources[0];
  only.timing = mapping.time ? Timing::clock : Timing::sequence;
  if (!mapping.weights.empty() && !mapping.count) only.event.counting = Counting::records;
  apply_frequency(options, only);
  apply_max_gap(options, only);
}

void RowDecoder::decode(const Row& row, const Lines& lines, std::size_t index, Batch& out) {
  Record record{.line = index, .period = layout_.contents.sources[0].event.period};
  try {
    values_.assign(1, mapping_.count ? amount_in(*mapping_.count, row, out) : Value::whole(1));
    for (const Field& weight : mapping_.weights) {
      // Of several weights, a row may well have only some.
      const bool is_unset = mapping_.weights.size() > 1 && row[weight.place].empty();
      values_.push_back(is_unset ? Value{} : amount_in(weight, row, out));
    }
    if (mapping_.time) record.time = time_in(*mapping_.time, row, out);
  } catch (const BadField& error) {
    return out.skip(lines, index, error.what());
  }
  record.thread = thread_called(mapping_.thread ? row[mapping_.thread->place] : "");
  record.labels = labels_in(row);
  read_frames(row);
  const auto ends_line = [&](const Field& field) {
    return row[field.place].empty() || row[field.place].end() == lines[index].end();
  };
  if (lines.may_be_cut(index) && std::ranges::any_of(mapping_.stack, ends_line)) out.warn_of_open_line();
  out.add(record, frames_, values_);
}

void RowDecoder::read_frames(const Row& row) {
  frames_.clear();
  for (const Field& field : mapping_.stack) {
    const std::size_t first = frames_.size();
    for_each_frame(row[field.place], layout_.separator, [&](std::string_view name) {
      frames_.push_back(known_frames_.get(Fingerprint::of(name),
                                          [&] { return layout_.symbols.intern(frame_by_mark(name)); }));
    });
    if (layout_.is_leaf_first)
      std::reverse(frames_.begin() + static_cast<std::ptrdiff_t>(first), frames_.end());
  }
}

/// Parses a number. A duration such as `2.5ms` is converted to units of `unit` nanoseconds, or rejected if
/// `unit` is 0.
Decimal RowDecoder::number_in(const Field& field, std::string_view text, std::int64_t unit) const {
  if (text.empty()) throw BadField(field, "is empty");
  const Readings readings = read_number(text);
  if (const auto number = readings.under(mapping_.decimal_mark)) return *number;
  if (readings.is_number())
    throw BadField(field, "has another decimal mark than the first rows show; see the option decimal");
  const std::size_t digits = text.find_last_of("0123456789") + 1;
  const auto number = read_number(text.substr(0, digits)).under(mapping_.decimal_mark);
  const auto own_unit = nanoseconds_in(trim(text.substr(digits)));
  const auto duration = number && own_unit ? scale_to_whole(*number, *own_unit) : std::nullopt;
  if (!duration) throw BadField(field, "is not a number");
  if (unit == 0) throw BadField(field, "is a duration, so set unit to ns, us, ms or s");
  return {Int128{*duration} * billion / unit};
}

Value RowDecoder::amount_in(const Field& field, const Row& row, Batch& out) const {
  const std::string_view text = row[field.place];
  const bool has_unit = !text.empty() && is_letter(text.back());
  const Decimal number = number_in(field, text, has_unit ? nanoseconds_in(field.unit).value_or(0) : 0);
  if (number.billionths < 0) throw BadField(field, "is negative");
  return out.to_value(number);
}

Time RowDecoder::time_in(const Field& field, const Row& row, Batch& out) const {
  const std::string_view text = row[field.place];
  if (text.empty()) {
    if (layout_.needs_times) out.tally({counter("fields.untimed")});
    return layout_.first_time;
  }
  try {
    return read_time(field, text, out);
  } catch (const BadField&) {
    if (layout_.needs_times) throw;
    return layout_.first_time;
  }
}

Time RowDecoder::read_time(const Field& field, std::string_view text, Batch& out) const {
  if (contains(text, ":") || (layout_.has_dates && starts_with_date(text))) {
    const auto time = read_clock_time(text);
    if (!time)
      throw BadField(field,
                     "is not a time such as 12:30:05.25 or 2026-01-31T12:30:05Z (time: none does without)");
    if (starts_with_date(text) != layout_.has_dates)
      throw BadField(field, layout_.has_dates ? "lacks the date that the first has"
                                              : "has a date, and the first has none");
    if (time >= layout_.day_start) return *time;
    out.tally({counter("fields.past_midnight")});
    return *time + 24 * one_hour;
  }
  if (const auto time = scale_to_whole(number_in(field, text, layout_.time_unit), layout_.time_unit))
    return *time;
  throw BadField(field, "is past 292 years; is time_unit right?");
}

ThreadId RowDecoder::thread_called(std::string_view name) {
  return known_threads_.get(Fingerprint::of(name), [&] {
    const auto tid = is_digits(name) ? parse_integer<std::int64_t>(name) : std::nullopt;
    return layout_.symbols.intern(ThreadText{.tid = tid.value_or(unknown_id), .name = tid ? "" : name});
  });
}

LabelsId RowDecoder::labels_in(const Row& row) {
  Labels labels;
  for (const Field& field : mapping_.labels) {
    if (!row[field.place].empty()) labels.emplace_back(field.name, row[field.place]);
  }
  return labels.empty() ? LabelsId::none : layout_.symbols.intern(std::move(labels));
}

}  // namespace stackpipe::fields
