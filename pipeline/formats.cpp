#include "core/text/escape.hpp"
#include "core/text/hash.hpp"
#include "pipeline/layers.hpp"
#include "pipeline/validation.hpp"

namespace stackpipe {
namespace {

/// A hash of the keys that decide how a format reads, so that a checkpoint notices a changed definition.
std::string version_of(const Options& definition, const About& language) {
  std::string rules;
  for (const OptionSpec& spec : language.options) {
    if (!spec.shapes_result || !definition.is_given(spec.name)) continue;
    for (const std::string& value : definition.list(spec.name))
      rules += spec.name + lossless_json_string(value);
  }
  return fmt::format("{:016x}", hash_text(rules));
}

/// Adds one format and returns its name, or nothing if its definition has a mistake.
std::optional<std::string> add_format(Tree map, const std::string& path, Registry& registry,
                                      Mistakes& mistakes) {
  if (!is(map, Setting::Kind::map)) {
    mistakes.add(map.data().place, "a format is a map with keys such as name, frame and end");
    return std::nullopt;
  }
  map.data().key_place = map.data().place;
  const bool is_written = map.count("row") > 0;
  const About& language = is_written ? registry.writer_language().about : registry.format_language().about;
  const std::optional<Options> definition = checked_options(language, map, mistakes);
  if (!definition) return std::nullopt;
  try {
    const LoadedPlugin origin{definition->text("name"), version_of(*definition, language), path};
    is_written ? registry.add_format(registry.writer_language().make_writer(*definition), origin)
               : registry.add_format(registry.format_language().make_reader(*definition), origin);
  } catch (const UsageError& error) {
    mistakes.add(definition->place_of("name"), error.what());
    return std::nullopt;
  }
  return definition->text("name");
}

}  // namespace

std::vector<std::string> add_formats(const std::vector<Layer>& layers, Registry& registry,
                                     Mistakes& mistakes) {
  std::vector<std::string> names;
  std::map<std::string, std::string> places;
  for (const Layer& layer : layers) {
    const Tree* const list = find_child(layer.tree, "formats");
    if (list == nullptr) continue;
    for (const Tree* format : items_of(*list)) {
      const std::optional<std::string> name = add_format(*format, layer.path, registry, mistakes);
      if (!name) continue;
      const auto [earlier, is_new] = places.try_emplace(*name, format->data().place);
      is_new ? names.push_back(*name)
             : mistakes.add(format->data().place,
                            "the format " + in_quotes(*name) + " is declared already, at " + earlier->second);
    }
  }
  return names;
}

void load_formats(const std::string& path, Registry& registry) {
  const std::string origin = printable(path);
  const std::string text = read_pipeline_text(path);
  Mistakes mistakes;
  Tree tree;
  mistakes.attempt([&] { tree = parse_yaml(text, origin, true); });
  mistakes.throw_if_any({{origin, text}});
  if (tree.count("formats") + tree.count("extends") == 0) {
    add_format(tree, path, registry, mistakes);
    return mistakes.throw_if_any({{origin, text}});
  }
  Layers layers = load_layers(path, {}, registry);
  for (Layer& layer : layers.all) layer.path = path;
  add_formats(layers.all, registry, layers.mistakes);
  layers.mistakes.throw_if_any(layers.texts);
}

}  // namespace stackpipe
