#include "readers/samples/schema.hpp"

#include <fmt/format.h>

#include <array>

#include "core/text/strings.hpp"
#include "readers/samples/fields.hpp"

namespace stackpipe::samples {
namespace {

using Kind = JsonValue::Kind;

void reject_unknown_keys(const JsonValue& object, const std::vector<std::string>& keys) {
  for (const JsonValue& field : object) {
    if (std::ranges::count(keys, field.key) == 0)
      throw BadField("unknown key " + in_quotes(field.key) + "; " + suggest(field.key, keys));
  }
}

/// Overwrites the fields of `source` that `fields` mentions.
void read_source(const JsonValue& fields, std::int64_t time_unit, Source& source) {
  if (const JsonValue* name = fields.find("name")) source.name = text_of(*name);
  if (const JsonValue* exact = fields.find("exact")) source.is_call_log = exact->text == "true";
  if (const JsonValue* estimated = fields.find("estimated_stacks"))
    source.has_estimated_stacks = estimated->text != "false";
  if (const JsonValue* incomplete = fields.find("incomplete"))
    source.is_incomplete = incomplete->text != "false";
  if (const JsonValue* event = fields.find("event")) source.event.name = text_of(*event);
  if (const JsonValue* timing = fields.find("timing")) source.timing = word_of<Timing>(*timing);
  if (const JsonValue* counting = fields.find("counting"))
    source.event.counting = word_of<Counting>(*counting);
  if (const JsonValue* period = fields.find("period")) {
    source.event.period = duration_of(*period, time_unit);
    source.event.period_origin = PeriodOrigin::stated;
  }
  if (const JsonValue* origin = fields.find("period_origin"))
    source.event.period_origin = word_of<PeriodOrigin>(*origin);
  if (const JsonValue* type = fields.find("period_type")) {
    reject_unknown_keys(expect(*type, Kind::object, "an object"), {"name", "unit", "period"});
    source.event.period_type = {restore_bytes(text_in(type, "name")), restore_bytes(text_in(type, "unit")),
                                optional_integer<std::uint64_t>(*type, "period")};
  }
  if (const JsonValue* start = fields.find("recorded_at"))
    source.recorded_at = duration_of(*start, time_unit);
  if (const JsonValue* duration = fields.find("duration"))
    source.duration = duration_of(*duration, time_unit);
  if (const JsonValue* gap = fields.find("max_gap")) {
    const auto parsed = MaxGap::parse(gap->text);
    if (!parsed) throw BadField(*gap, max_gap_option().form);
    source.max_gap = *parsed;
  }
}

std::vector<std::size_t> metrics_named(const JsonValue& names, const std::vector<Metric>& metrics) {
  std::vector<std::size_t> indexes;
  for (const JsonValue& name : expect(names, Kind::array, "a list of metrics' names")) {
    const std::size_t before = indexes.size();
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      if (metrics[i].name == text_of(name)) indexes.push_back(i);
    }
    if (indexes.size() == before) throw BadField(names, "a list of the header's metrics");
  }
  return indexes;
}

void read_metrics(const JsonValue& header, const Limit& limit, Contents& contents) {
  const JsonValue* const list = header.find("metrics");
  if (list == nullptr) return;
  contents.metrics = {Metric::samples()};
  for (const JsonValue& entry : expect(*list, Kind::array, "a list")) {
    reject_unknown_keys(entry, {"name", "unit", "default"});
    const JsonValue* const name = entry.find("name");
    if (name == nullptr) throw BadField("a metric has no name");
    const Metric metric{text_of(*name), optional_text(entry, "unit")};
    const auto place =
        static_cast<std::size_t>(std::ranges::find(contents.metrics, metric) - contents.metrics.begin());
    if (place == contents.metrics.size()) contents.metrics.push_back(metric);
    limit.check(contents.metrics.size());
    if (&entry == &*list->begin() || is_true(entry, "default")) contents.default_metric = place;
  }
}

void read_header(const JsonValue& header, const Options& options, Schema& schema) {
  if (const int version = integer_of<int>(*header.find("stackpipe")); version < 1 || version > 3)
    throw BadField("it is of a later version than 3, which this stackpipe reads");
  std::vector<std::string> source_keys{
      "name",        "event",         "exact",     "timing",      "counting",
      "period",      "period_origin", "max_gap",   "period_type", "estimated_stacks",
      "recorded_at", "duration",      "incomplete"};
  std::vector<std::string> keys{"stackpipe", "time_unit", "metrics", "inputs"};
  keys.insert(keys.end(), source_keys.begin(), source_keys.end());
  reject_unknown_keys(header, keys);
  source_keys.emplace_back("measures");
  source_keys.emplace_back("baseline");  // Accepted but ignored: the pipeline decides what is a baseline.

  if (const JsonValue* unit = header.find("time_unit"); unit != nullptr && !options.is_given("time_unit")) {
    const auto size = nanoseconds_in(unit->text);
    if (!size) throw BadField(*unit, "s, ms, us or ns");
    schema.time_unit = *size;
  }
  read_metrics(header, schema.limits.metrics, schema.contents);
  std::vector<Source>& sources = schema.contents.sources;
  read_source(header, schema.time_unit, sources[0]);
  if (const JsonValue* inputs = header.find("inputs"); inputs != nullptr && inputs->extent > 1) {
    const Source shared = sources[0];
    sources.clear();
    for (const JsonValue& input : expect(*inputs, Kind::array, "a list")) {
      reject_unknown_keys(input, source_keys);
      read_source(input, schema.time_unit, sources.emplace_back(shared));
      if (const JsonValue* names = input.find("measures"))
        sources.back().event.metrics = metrics_named(*names, schema.contents.metrics);
    }
  }
}

void add_metric(std::string_view name, Contents& contents) {
  const Metric metric{restore_bytes(name), ""};
  if (std::ranges::count(contents.metrics, metric) > 0) return;
  contents.metrics.push_back(metric);
  contents.default_metric = 1;
}

/// Returns an unknown numeric key, such as `value`, if no record has a count or a weight, or else "".
std::string unread_amount_in(const std::vector<std::string>& records) {
  constexpr std::array known{"ts", "period", "thread", "stackpipe", "pid", "tid", "cpu", "id"};
  JsonParser parser;
  std::string found;
  for (const std::string& text : records) {
    const JsonValue* const record = parser.parse(text);
    if (record == nullptr || record->find("stack") == nullptr) continue;
    if (record->find("count") != nullptr || record->find("weight") != nullptr) return "";
    for (const JsonValue& field : *record) {
      if (found.empty() && field.kind == Kind::number && std::ranges::count(known, field.key) == 0)
        found = field.key;
    }
  }
  return found;
}

void infer_from_records(const std::vector<std::string>& records, Schema& schema) {
  // The nesting limit is checked later, when the record's line is known.
  Limits limits = schema.limits;
  limits.json_depth = Limits::highest().json_depth;
  JsonParser parser(limits);
  Source& source = schema.contents.sources[0];
  for (const std::string& text : records) {
    const JsonValue* const record = parser.parse(text);
    if (record == nullptr) continue;
    if (record->find("stackpipe") != nullptr) {
      if (schema.header.empty()) schema.header = text;
      continue;
    }
    if (record->find("ts") != nullptr) source.timing = Timing::clock;
    if (record->find("period") != nullptr) source.event.period_origin = PeriodOrigin::stated;
    const JsonValue* const weight = record->find("weight");
    if (weight == nullptr) continue;
    if (weight->kind != Kind::object) add_metric("weight", schema.contents);
    for (const JsonValue& part : *weight) {
      if (!part.key.empty()) add_metric(part.key, schema.contents);
      schema.limits.metrics.check(schema.contents.metrics.size());
    }
  }
}

}  // namespace

Schema settle_schema(const OpenRequest& request, const std::vector<std::string>& first_records) {
  Schema schema{
      .contents = {.format = "samples", .sources = {{.name = request.name, .timing = Timing::sequence}}},
      .time_unit = nanoseconds_in(request.options.text("time_unit")).value(),
      .header = {},
      .limits = request.limits};
  infer_from_records(first_records, schema);
  if (const std::string key = unread_amount_in(first_records);
      !key.empty() && !request.options.flag("ignore_other_keys"))
    request.fail(
        fmt::format("the numbers under {} may be what each record weighs, or its time; call them weight, "
                    "count or ts, or set the reader's option ignore_other_keys: true",
                    in_quotes(key)));
  try {
    JsonParser parser(request.limits);
    if (!schema.header.empty()) read_header(*parser.parse(schema.header), request.options, schema);
  } catch (const BadField& error) {
    request.fail(std::string("in the header record, ") + error.what());
  }
  for (Source& source : schema.contents.sources) {
    schema.has_frequency = apply_frequency(request.options, source);
    apply_max_gap(request.options, source);
  }
  return schema;
}

}  // namespace stackpipe::samples
