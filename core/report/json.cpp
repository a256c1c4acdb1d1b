#include <fmt/core.h>

#include "core/component/version.hpp"
#include "core/report/report.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

template <typename Items, typename Format>
std::string json_list(const Items& items, Format format) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "\n    " : ",\n    ") + format(item);
  return text.empty() ? "[]" : '[' + text + "\n  ]";
}

std::string input_json(const Report::Input& input) {
  return fmt::format(R"({{"path": {}, "format": {}, "samples": {}, "skipped": {}, "baseline": {}}})",
                     json_string(input.name), json_string(input.format), input.samples.to_string(),
                     input.skipped, input.is_baseline);
}

std::string total_json(const Report::Total& total) {
  return fmt::format(R"({{"name": {}, "unit": {}, "total": {}}})", json_string(total.metric.name),
                     json_string(total.unit), total.value.to_string());
}

std::string skip_json(const Report::Skip& skip) {
  return fmt::format(R"({{"path": {}, "line": {}, "cause": {}}})", json_string(skip.input), skip.line,
                     json_string(skip.complaint));
}

std::string effect_json(const Report& report, const Report::FilterEffect& effect) {
  return fmt::format(
      R"({{"name": {}, "id": {}, "writer": {}, "samples_changed": {}, "metric": {}, "moved": {}, "moved_share": {}, "samples_dropped": {}, "dropped": {}, "includes_baseline": {}}})",
      json_string(effect.name), effect.id.empty() ? "null" : json_string(effect.id),
      effect.writer.empty() ? "null" : json_string(effect.writer), effect.samples_changed.to_string(),
      json_string(report.totals[effect.metric].metric.name), effect.value_moved.to_string(),
      effect.value_moved.share_of(effect.value_in), effect.samples_dropped.to_string(),
      effect.value_dropped.to_string(), effect.includes_baseline);
}

std::string output_json(const Report::Output& output) {
  return fmt::format(R"({{"path": {}, "writer": {}, "bytes": {}}})", json_string(output.path),
                     json_string(output.writer), output.bytes);
}

}  // namespace

std::string to_json(const Report& report) {
  std::vector<std::string> left_out;
  std::vector<std::string> warnings;
  for (const auto& [tally, count] : report.tallies) {
    const std::string text = tally.in_words(count);
    if (tally.kind != Tally::Kind::left_out) {
      warnings.push_back(text);
    } else {
      left_out.push_back(fmt::format(R"({{"count": {}, "what": {}}})", count, json_string(text)));
    }
  }
  warnings.insert(warnings.end(), report.notes.warnings.begin(), report.notes.warnings.end());

  std::string text;
  const auto add = [&](std::string_view key, const std::string& value) {
    text += fmt::format("{}\n  \"{}\": {}", text.empty() ? "{" : ",", key, value);
  };
  add("version", json_string(program_version()));
  add("pipeline_hash", json_string(report.pipeline_hash));
  add("samples", report.totals[0].value.to_string());
  add("skipped", std::to_string(report.skipped()));
  add("threads", std::to_string(report.threads()));
  add("resumed_at", std::to_string(report.resumed_at));
  add("default_metric", json_string(report.totals[report.default_metric].metric.name));
  add("metrics", json_list(report.totals, total_json));
  add("inputs", json_list(report.inputs, input_json));
  add("unreadable", json_list(report.unreadable, [](const Report::Unreadable& input) {
        return fmt::format(R"({{"path": {}, "cause": {}}})", json_string(input.name),
                           json_string(input.cause));
      }));
  add("first_skipped", json_list(report.first_skipped, skip_json));
  add("left_out", json_list(left_out, [](const std::string& entry) { return entry; }));
  add("filters", json_list(report.filters, [&](const auto& effect) { return effect_json(report, effect); }));
  add("outputs", json_list(report.outputs, output_json));
  add("warnings", json_list(warnings, json_string));
  add("over_budget", json_list(report.notes.breaches, json_string));
  add("notes", json_list(report.notes.remarks, json_string));
  return text + "\n}\n";
}

}  // namespace stackpipe
