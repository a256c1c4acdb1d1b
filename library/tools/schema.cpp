#include <cmath>
#include <map>

#include "core/text/json.hpp"
#include "library/tools/texts.hpp"
#include "pipeline/layers.hpp"
#include "pipeline/limit_options.hpp"

namespace stackpipe::json_schema {
namespace {

using Words = std::vector<std::string>;

constexpr Json::Spacing one_per_line{"", "\n", "", " "};

Json object(const Json::Members& members) { return Json::object(members, Json::spaced); }
Json array(const Json::Items& items) { return Json::array(items, Json::spaced); }
Json texts(const Words& words) { return array({words.begin(), words.end()}); }

Json of_type(const Json& type) { return object({{"type", type}}); }
Json matching(const Json& type, const char* pattern) {
  return object({{"type", type}, {"pattern", pattern}});
}
Json reference(const std::string& name) { return object({{"$ref", "#/definitions/" + name}}); }
Json any_of(const Json::Items& choices) { return object({{"anyOf", array(choices)}}); }
Json or_null(const Json& schema) { return any_of({of_type("null"), schema}); }
Json requiring(const Words& keys) { return object({{"required", texts(keys)}}); }
Json list_of(const Json& item, int fewest) {
  return object({{"type", "array"}, {"minItems", fewest}, {"items", item}});
}
Json map_of(const Json& type, const Json& value) {
  return object({{"type", type}, {"additionalProperties", value}});
}
Json one_or_more(const Json& item) { return any_of({item, list_of(item, 1)}); }
Json described(std::string_view help, const Json& schema) {
  return object({{"description", help}, {"allOf", array({schema})}});
}

Json closed_map(const Json::Members& properties, const Words& required, const Json::Members& more = {}) {
  Json::Members members{{"type", "object"}, {"additionalProperties", false}, {"required", texts(required)}};
  members.insert(members.end(), more.begin(), more.end());
  members.emplace_back("properties", Json::object(properties, one_per_line));
  return object(members);
}

Json map_schema(const std::vector<OptionSpec>& specs, Json::Members properties);

Json value_schema(const OptionSpec& spec) {
  const auto or_variable = [](const Json::Members& schema) {
    return any_of({object(schema), reference("variable")});
  };
  if (spec.takes_pairs) return any_of({one_or_more(reference("text")), map_of("object", reference("text"))});
  switch (spec.type) {
    case OptionType::texts:
    case OptionType::paths:
      return one_or_more(reference("text"));
    case OptionType::flag:
      return reference("flag");
    case OptionType::integer:
    case OptionType::number:
      return or_variable({{"type", spec.type == OptionType::integer ? "integer" : "number"},
                          {"minimum", spec.least},
                          {"maximum", Json(spec.most).only_if(!std::isinf(spec.most))}});
    case OptionType::share:
      return or_variable({{"type", texts({"number", "string"})},
                          {"minimum", 0},
                          {"maximum", 1},
                          {"pattern", "^[0-9.]+ *%$"}});
    case OptionType::choice:
      return or_variable({{"enum", texts(spec.choices)}});
    case OptionType::records:
      return list_of(map_schema(spec.fields, {}), 1);
    default:
      return reference("text");
  }
}

Json map_schema(const std::vector<OptionSpec>& specs, Json::Members properties) {
  Words required;
  for (const OptionSpec& spec : specs) {
    const std::string help =
        spec.help + (spec.default_value.empty() ? "" : " Default: " + spec.default_value);

    properties.emplace_back(spec.name, described(help, value_schema(spec)));
    if (spec.is_required) required.push_back(spec.name);
  }
  return closed_map(properties, required);
}

Json::Members entry_keys(bool is_filter) {
  const Json id = matching("string", "^[A-Za-z_][A-Za-z0-9_-]*$");
  return {
      {"id", described("Lets another file or --set change this entry.", id)},
      {"enabled", reference("flag")},
      {"locked", described("No later file and no --set can change or drop this entry.", reference("flag"))},
      {"optional",
       described("It does not warn when it matches nothing.", reference("flag")).only_if(is_filter)},
      {"before",
       described("The id of an inherited filter that this one goes in front of.", id).only_if(is_filter)}};
}

template <typename Type>
Json section_schema(const Catalog<Type>& catalog) {
  Words bare_names;
  Json::Members properties = entry_keys(std::is_same_v<Type, FilterType>);
  Json::Items one_component;
  Json::Members others = properties;
  if (std::is_same_v<Type, WriterType>)
    others.emplace_back("filters", described("Applied for this writer alone.", reference("filters")));
  for (const Type& type : catalog) {
    const std::vector<OptionSpec>& specs = type.about.options;
    const auto required = std::ranges::count(specs, true, &OptionSpec::is_required);
    Json::Items forms{map_schema(specs, others)};
    if (!specs.empty() && required == (specs[0].is_required ? 1 : 0)) forms.push_back(value_schema(specs[0]));
    if (required == 0) forms.push_back(of_type("null"));
    Words names = type.about.aliases;
    names.push_back(type.about.name);
    for (const std::string& name : names) {
      if (required == 0) bare_names.push_back(name);
      properties.emplace_back(name, described(type.about.summary, any_of(forms)));
      one_component.push_back(requiring({name}));
    }
  }
  const Json long_form = closed_map(properties, {}, {{"oneOf", array(one_component)}});
  return or_null(list_of(any_of({object({{"enum", texts(bare_names)}}), long_form}), 0));
}

Json test_schema() {
  const Json text = reference("text");
  return closed_map({{"name", text},
                     {"input", text},
                     {"input_file", text},
                     {"expect", any_of({text, of_type("null")})},
                     {"expect_file", text},
                     {"writer", text},
                     {"vars", reference("vars")}},
                    {},
                    {{"oneOf", array({requiring({"input"}), requiring({"input_file"})})},
                     {"not", requiring({"expect", "expect_file"})}});
}

Json whole_schema(const Registry& registry) {
  const Words presets = names_of(registry.presets());
  const Json map_or_null = texts({"object", "null"});
  const std::map<std::string, Json> shapes{
      {"version", object({{"enum", array({1, "1"})}})},
      {"requires", matching(texts({"string", "number"}), "^(>= *)?v?[0-9]+([.][0-9]+){0,2}$")},
      {"plugins", any_of({of_type("string"), list_of(of_type("string"), 0)})},
      {"extends", one_or_more(object({{"type", "string"}, {"examples", texts(presets)}}))},
      {"formats", or_null(one_or_more(any_of({map_schema(registry.format_language().about.options, {}),
                                              map_schema(registry.writer_language().about.options, {})})))},
      {"readers", of_type(texts({"array", "null"}))},
      {"baseline", of_type(texts({"array", "null"}))},
      {"writers", of_type(texts({"array", "null"}))},
      {"limits", or_null(map_schema(limit_options(), {}))},
      {"add", object({{"type", map_or_null},
                      {"properties", object({{"readers", reference("readers")},
                                             {"baseline", reference("readers")},
                                             {"filters", reference("filters")},
                                             {"writers", reference("writers")}})},
                      {"additionalProperties", of_type("object")}})},
      {"change", map_of(map_or_null, any_of({reference("flag"), of_type("object")}))},
      {"tests", or_null(list_of(test_schema(), 0))}};
  Json::Members properties;
  for (const auto& [key, meaning] : top_level_keys())
    properties.emplace_back(key, described(meaning, shapes.contains(key) ? shapes.at(key) : reference(key)));
  const Json::Members definitions{
      {"text", of_type(texts({"string", "number", "boolean"}))},
      {"variable", matching("string", "[$][{].+[}]")},
      {"flag",
       any_of({object({{"enum", array({true, false, "yes", "no", "on", "off"})}}), reference("variable")})},
      {"vars", map_of(map_or_null, of_type(texts({"string", "number", "boolean", "null"})))},
      {"readers", section_schema(registry.readers())},
      {"filters", section_schema(registry.filters())},
      {"writers", section_schema(registry.writers())}};
  return closed_map(properties, {},
                    {{"$schema", "http://json-schema.org/draft-07/schema#"},
                     {"title", "stackpipe pipeline"},
                     // A pipeline's own formats are readers and writers that no schema can list.
                     {"if", requiring({"formats"})},
                     {"else", object({{"properties", object({{"readers", reference("readers")},
                                                             {"baseline", reference("readers")},
                                                             {"writers", reference("writers")}})}})},
                     {"patternProperties", object({{"^x-|^[$]schema$", object({})}})},
                     {"definitions", Json::object(definitions, one_per_line)}});
}

}  // namespace
}  // namespace stackpipe::json_schema

std::string stackpipe::pipeline_schema(const Registry& registry) {
  return json_schema::whole_schema(registry).text() + '\n';
}
