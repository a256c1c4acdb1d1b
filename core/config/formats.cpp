#include "core/config/formats.hpp"

#include "core/config/validation.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

/// Returns its name, or nothing if it has a mistake.
std::optional<std::string> add_format(Tree map, const std::string& path, Registry& registry,
                                      Mistakes& mistakes) {
  if (!is(map, Setting::Kind::map)) {
    mistakes.add(map.data().place, "a format is a map with keys such as name, frame and end");
    return std::nullopt;
  }
  map.data().key_place = map.data().place;
  const std::optional<Options> definition = checked_options(registry.format_language().about, map, mistakes);
  if (!definition) return std::nullopt;
  try {
    registry.add_format(*definition, path);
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
