#include "core/text/json.hpp"

#include "core/component/version.hpp"
#include "core/model/measure.hpp"
#include "core/report/report.hpp"

namespace stackpipe {
namespace {

constexpr Json::Spacing member_per_line{"\n  ", "\n  ", "\n", " "};
constexpr Json::Spacing item_per_line{"\n    ", "\n    ", "\n  ", " "};

Json exact(Value value) { return Json::verbatim(value.to_string()); }
Json text_or_null(const std::string& text) { return text.empty() ? Json::null() : Json(text); }

template <typename Items, typename Describe>
Json objects(const Items& items, Describe describe) {
  return Json::array_of(
      items, [&](const auto& item) { return Json::object(describe(item), Json::spaced); }, item_per_line);
}

Json texts(const std::vector<std::string>& items) {
  return Json::array({items.begin(), items.end()}, item_per_line);
}

Json::Members input_json(const Report::Input& input) {
  return {{"path", input.name},
          {"format", input.format},
          {"samples", exact(input.samples)},
          {"skipped", input.skipped},
          {"baseline", input.is_baseline}};
}

Json::Members total_json(const Report::Total& total) {
  return {
      {"name", total.metric.name},
      {"unit", total.unit},
      {"measures", is_known(total.metric.measure) ? Json(common_metric(total.metric.measure).name) : Json()},
      {"total", exact(total.value)}};
}

Json::Members unreadable_json(const Report::Unreadable& input) {
  return {{"path", input.name}, {"cause", input.cause}};
}

Json::Members skip_json(const Report::Skip& skip) {
  return {{"path", skip.input}, {skip.is_offset ? "offset" : "line", skip.line}, {"cause", skip.complaint}};
}

Json::Members effect_json(const Report& report, const Report::FilterEffect& effect) {
  return {{"name", effect.name},
          {"id", text_or_null(effect.id)},
          {"writer", text_or_null(effect.writer)},
          {"samples_changed", exact(effect.samples_changed)},
          {"metric", report.totals[effect.metric].metric.name},
          {"moved", exact(effect.value_moved)},
          {"moved_share", effect.value_moved.share_of(effect.value_in)},
          {"samples_dropped", exact(effect.samples_dropped)},
          {"dropped", exact(effect.value_dropped)},
          {"includes_baseline", effect.includes_baseline}};
}

Json::Members output_json(const Report::Output& output) {
  return {{"path", output.path}, {"writer", output.writer}, {"bytes", output.bytes}};
}

}  // namespace

std::string to_json(const Report& report) {
  Json::Items left_out;
  std::vector<std::string> warnings;
  for (const auto& [tally, count] : report.tallies) {
    const std::string text = tally.in_words(count);
    if (tally.kind() != Counter::Kind::left_out) {
      warnings.push_back(text);
    } else {
      left_out.push_back(Json::object({{"count", count}, {"what", text}}, Json::spaced));
    }
  }
  warnings.insert(warnings.end(), report.notes.warnings.begin(), report.notes.warnings.end());

  const Json::Members members{
      {"version", program_version()},
      {"pipeline_hash", report.pipeline_hash},
      {"samples", exact(report.totals[0].value)},
      {"skipped", report.skipped()},
      {"threads", report.threads()},
      {"resumed_at", report.resumed_at},
      {"default_metric", report.totals[report.default_metric].metric.name},
      {"metrics", objects(report.totals, total_json)},
      {"inputs", objects(report.inputs, input_json)},
      {"unreadable", objects(report.unreadable, unreadable_json)},
      {"first_skipped", objects(report.first_skipped, skip_json)},
      {"left_out", Json::array(left_out, item_per_line)},
      {"filters", objects(report.filters, [&](const auto& effect) { return effect_json(report, effect); })},
      {"outputs", objects(report.outputs, output_json)},
      {"warnings", texts(warnings)},
      {"over_budget", texts(report.notes.breaches)},
      {"notes", texts(report.notes.remarks)}};
  return Json::object(members, member_per_line).text() + '\n';
}

}  // namespace stackpipe
