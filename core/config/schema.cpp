#include "core/config/schema.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/component/limit_options.hpp"
#include "core/config/layers.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

using Parts = std::vector<std::string>;

std::string member(std::string_view key, std::string_view json) {
  return fmt::format("{}: {}", json_string(key), json);
}
std::string object(const Parts& members, std::string_view between = ", ") {
  return fmt::format("{{{}}}", fmt::join(members, between));
}
std::string reference(std::string_view name) {
  return fmt::format(R"({{"$ref": "#/definitions/{}"}})", name);
}
std::string any_of(const Parts& choices) {
  return fmt::format(R"({{"anyOf": [{}]}})", fmt::join(choices, ", "));
}
std::string list_of(std::string_view item, int fewest) {
  return fmt::format(R"({{"type": "array", "minItems": {}, "items": {}}})", fewest, item);
}
std::string one_or_more(const std::string& item) { return any_of({item, list_of(item, 1)}); }
std::string described(std::string_view help, std::string_view schema) {
  return fmt::format(R"({{"description": {}, "allOf": [{}]}})", json_string(help), schema);
}

std::string texts(const Parts& words) {
  Parts quoted;
  for (const std::string& word : words) quoted.push_back(json_string(word));
  return fmt::format("[{}]", fmt::join(quoted, ", "));
}

std::string closed_map(const Parts& properties, const Parts& required, const std::string& more = "") {
  return fmt::format(
      R"({{"type": "object", "additionalProperties": false, "required": {}, {}"properties": {}}})",
      texts(required), more, object(properties, ",\n"));
}

constexpr const char* nothing = R"({"type": "null"})";

std::string map_schema(const std::vector<OptionSpec>& specs, Parts properties);

std::string value_schema(const OptionSpec& spec) {
  const auto or_variable = [](const std::string& schema) { return any_of({schema, reference("variable")}); };
  if (spec.takes_pairs)
    return any_of(
        {one_or_more(reference("text")),
         object({member("type", json_string("object")), member("additionalProperties", reference("text"))})});
  switch (spec.type) {
    case OptionType::texts:
    case OptionType::paths:
      return one_or_more(reference("text"));
    case OptionType::flag:
      return reference("flag");
    case OptionType::integer:
    case OptionType::number:
      return or_variable(fmt::format(
          R"({{"type": "{}", "minimum": {}{}}})", spec.type == OptionType::integer ? "integer" : "number",
          spec.least, std::isinf(spec.most) ? "" : fmt::format(R"(, "maximum": {})", spec.most)));
    case OptionType::share:
      return or_variable(
          R"({"type": ["number", "string"], "minimum": 0, "maximum": 1, "pattern": "^[0-9.]+ *%$"})");
    case OptionType::choice:
      return or_variable(object({member("enum", texts(spec.choices))}));
    case OptionType::records:
      return list_of(map_schema(spec.fields, {}), 1);
    default:
      return reference("text");
  }
}

std::string map_schema(const std::vector<OptionSpec>& specs, Parts properties) {
  Parts required;
  for (const OptionSpec& spec : specs) {
    properties.push_back(
        member(spec.name, described(spec.help + (spec.fallback.empty() ? "" : " Default: " + spec.fallback),
                                    value_schema(spec))));
    if (spec.is_required) required.push_back(spec.name);
  }
  return closed_map(properties, required);
}

Parts entry_keys(bool is_filter) {
  const std::string id = R"({"type": "string", "pattern": "^[A-Za-z_][A-Za-z0-9_-]*$"})";
  Parts keys{member("id", described("Lets another file or --set change this entry.", id)),
             member("enabled", reference("flag"))};
  if (is_filter)
    keys.push_back(
        member("before", described("The id of an inherited filter that this one goes in front of.", id)));
  return keys;
}

template <typename Type>
std::string section_schema(const Catalog<Type>& catalog) {
  Parts bare_names;
  Parts properties = entry_keys(std::is_same_v<Type, FilterType>);
  Parts one_component;
  Parts others = properties;
  if (std::is_same_v<Type, WriterType>)
    others.push_back(member("filters", described("Applied for this writer alone.", reference("filters"))));
  for (const Type& type : catalog) {
    const std::vector<OptionSpec>& specs = type.about.options;
    const auto required =
        std::count_if(specs.begin(), specs.end(), [](const OptionSpec& spec) { return spec.is_required; });
    Parts forms{map_schema(specs, others)};
    if (!specs.empty() && required == (specs[0].is_required ? 1 : 0)) forms.push_back(value_schema(specs[0]));
    if (required == 0) forms.emplace_back(nothing);
    Parts names = type.about.aliases;
    names.push_back(type.about.name);
    for (const std::string& name : names) {
      if (required == 0) bare_names.push_back(name);
      properties.push_back(member(name, described(type.about.summary, any_of(forms))));
      one_component.push_back(object({member("required", texts({name}))}));
    }
  }
  const std::string long_form =
      closed_map(properties, {}, fmt::format(R"("oneOf": [{}], )", fmt::join(one_component, ", ")));
  return any_of({nothing, list_of(any_of({object({member("enum", texts(bare_names))}), long_form}), 0)});
}

std::string test_schema() {
  const std::string text = reference("text");
  return closed_map(
      {member("name", text), member("input", text), member("input_file", text),
       member("expect", any_of({text, nothing})), member("expect_file", text), member("writer", text),
       member("vars", reference("vars"))},
      {},
      R"("oneOf": [{"required": ["input"]}, {"required": ["input_file"]}], "not": {"required": ["expect", "expect_file"]}, )");
}

}  // namespace

std::string pipeline_schema(const Registry& registry) {
  Parts presets;
  for (const Preset& preset : registry.presets()) presets.push_back(preset.name);
  const std::map<std::string, std::string> shapes{
      {"version", R"({"enum": [1, "1"]})"},
      {"requires", R"({"type": ["string", "number"], "pattern": "^(>= *)?v?[0-9]+([.][0-9]+){0,2}$"})"},
      {"plugins", any_of({R"({"type": "string"})", list_of(R"({"type": "string"})", 0)})},
      {"extends", one_or_more(fmt::format(R"({{"type": "string", "examples": {}}})", texts(presets)))},
      {"baseline", reference("readers")},
      {"limits", any_of({nothing, map_schema(limit_options(), {})})},
      {"change", fmt::format(R"({{"type": ["object", "null"], "additionalProperties": {}}})",
                             any_of({reference("flag"), R"({"type": "object"})"}))},
      {"tests", any_of({nothing, list_of(test_schema(), 0)})}};
  Parts properties;
  for (const auto& [key, meaning] : top_level_keys())
    properties.push_back(
        member(key, described(meaning, shapes.contains(key) ? shapes.at(key) : reference(key))));
  const Parts definitions{
      member("text", R"({"type": ["string", "number", "boolean"]})"),
      member("variable", R"({"type": "string", "pattern": "[$][{].+[}]"})"),
      member("flag", any_of({R"({"enum": [true, false, "yes", "no", "on", "off"]})", reference("variable")})),
      member(
          "vars",
          R"({"type": ["object", "null"], "additionalProperties": {"type": ["string", "number", "boolean", "null"]}})"),
      member("readers", section_schema(registry.readers())),
      member("filters", section_schema(registry.filters())),
      member("writers", section_schema(registry.writers()))};
  const Parts preamble{member("$schema", json_string("http://json-schema.org/draft-07/schema#")),
                       member("title", json_string("stackpipe pipeline")),
                       member("patternProperties", object({member("^x-|^[$]schema$", "{}")})),
                       member("definitions", object(definitions, ",\n"))};
  return closed_map(properties, {}, fmt::format("{},\n", fmt::join(preamble, ",\n"))) + '\n';
}

}  // namespace stackpipe
