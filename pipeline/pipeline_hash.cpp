#include <fmt/format.h>

#include <set>

#include "core/text/escape.hpp"
#include "core/text/hash.hpp"
#include "core/text/units.hpp"
#include "pipeline/pipeline.hpp"

namespace stackpipe {
namespace {

std::string options_text(const About& about, const std::vector<OptionSpec>& specs, const Options& options) {
  std::set<std::string> parts;
  for (const OptionSpec& spec : specs) {
    if (!options.is_given(spec.name) || spec.is_path() || !spec.shapes_result) continue;
    std::vector<std::string> values = options.list(spec.name);
    if (values == std::vector{spec.normalize(spec.default_value).value_or("")} && !spec.default_value.empty())
      continue;
    for (std::string& value : values) {
      if (const auto duration = spec.accepts != nullptr ? parse_duration(value) : std::nullopt)
        value = std::to_string(*duration) + "ns";
      // Where a team keeps its checkout does not matter.
      value = lossless_json_string(about.program && value.starts_with('/') ? base_name(value) : value);
    }
    for (const Options& record : options.records(spec.name))
      values.push_back('{' + options_text(about, spec.fields, record) + '}');
    parts.insert(fmt::format("{}={};", spec.name, fmt::join(values, ",")));
  }
  return fmt::format("{}", fmt::join(parts, ""));
}

template <typename Type>
std::string step_text(const Step<Type>& step, const Registry& registry) {
  const About& about = step.type->about;
  const LoadedPlugin* const plugin = registry.plugin(about.plugin);
  return options_text(about, about.options, step.options) + (plugin != nullptr ? '@' + plugin->version : "");
}

std::string chain_text(const std::vector<FilterStep>& filters, const Registry& registry) {
  std::string text;
  for (const FilterStep& filter : filters)
    text += filter.type->about.name + '(' + step_text(filter, registry) + ')';
  return text;
}

}  // namespace

std::string detectable_formats(const ReaderStep& reader, const Registry& registry) {
  std::set<std::string> versions;
  for (const ReaderType& type : registry.readers()) {
    const LoadedPlugin* const plugin = registry.plugin(type.about.plugin);
    if (reader.type->detects && type.definition && type.sniff && plugin != nullptr)
      versions.insert('@' + plugin->version);
  }
  return fmt::format("{}", fmt::join(versions, ""));
}

std::string hash_of(const Pipeline& pipeline, const Registry& installed) {
  const Registry& registry = pipeline.components(installed);
  std::set<std::string> ends;
  for (const ReaderStep& reader : pipeline.readers) {
    const std::string text = step_text(reader, registry) + detectable_formats(reader, registry);
    if (!text.empty() || reader.is_baseline)
      ends.insert((reader.is_baseline ? "baseline " : "reader ") + text);
  }
  for (const WriterStep& writer : pipeline.writers) {
    const std::string text = step_text(writer, registry) + chain_text(writer.filters, registry);
    if (!text.empty()) ends.insert("writer " + writer.type->about.name + ' ' + text);
  }
  return fmt::format("{:016x}", hash_text(fmt::format("{}\n{}", chain_text(pipeline.filters, registry),
                                                      fmt::join(ends, "\n"))));
}

}  // namespace stackpipe
