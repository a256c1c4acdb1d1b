#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "library/session.hpp"
#include "pipeline/entries.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

/// Turns the argument `name` or `name=YAML` into a pipeline entry.
template <typename Type>
Tree entry_from(std::string_view flag, std::string_view argument, const Catalog<Type>& catalog) {
  const std::string place = fmt::format("{} {}", flag, printable(argument));
  const std::string name(take_until(argument, '='));
  Tree entry = make_node(Kind::map, place);
  const Type* const type = catalog.find(name);
  const bool takes_list =
      type != nullptr && !type->about.options.empty() && type->about.options[0].takes_list();
  // Only these forms are parsed as YAML, which would fail on a pattern such as `[a-z]+: #` or a lone dash.
  const bool is_yaml = argument.empty() || contains("{'\"", argument.substr(0, 1)) ||
                       (takes_list && argument.starts_with('['));
  add_child(entry, name,
            is_yaml ? parse_yaml(argument, place, false) : make_node(Kind::scalar, place, argument));
  return entry;
}

/// A single output uses the writer of `--to`. Several use it unless their ending names another writer.
Tree writers_from(const Conversion& conversion, const Registry& registry) {
  Tree chosen = entry_from("--to", conversion.to.empty() ? "folded" : conversion.to, registry.writers());
  const About& chosen_about = open_entry(chosen, "writers", registry).about;
  Tree writers = make_node(Kind::list, "-o");
  if (conversion.outputs.empty()) add_child(writers, "", chosen);

  bool is_used = conversion.outputs.empty() || conversion.to.empty();
  for (const std::string& path : conversion.outputs) {
    const std::string place = "-o " + printable(path);
    const WriterType* const by_ending = registry.writer_for(path);
    if (by_ending == nullptr && conversion.to.empty() && path != "-" && !path.starts_with("/dev/")) {
      reject_ending(place, "choose a writer with --to", registry);
    }
    const bool takes_chosen = by_ending == nullptr || &by_ending->about == &chosen_about ||
                              (!conversion.to.empty() && conversion.outputs.size() == 1);
    is_used = is_used || takes_chosen;
    Tree& entry =
        add_child(writers, "", takes_chosen ? chosen : make_node(Kind::scalar, place, by_ending->about.name));
    Tree& options = open_entry(entry, "writers", registry).options;
    if (find_child(options, "path") != nullptr) reject_at(place, "--to gives a path too; give it once");
    add_child(options, "path", make_node(Kind::scalar, place, path));
  }
  if (!is_used) reject_at(chosen.data().place, "every -o has the ending of another writer");
  for (auto& [key, entry] : writers) {
    if (conversion.metric.empty()) break;
    Tree& options = open_entry(entry, "writers", registry).options;
    if (find_child(options, "metric") == nullptr)
      add_child(options, "metric",
                make_node(Kind::scalar, "--metric " + printable(conversion.metric), conversion.metric));
  }
  return writers;
}

bool has_readers(const Layer& layer) {
  const Tree* const added = find_child(layer.tree, "add");
  return layer.tree.count("readers") > 0 || (added != nullptr && added->count("readers") > 0);
}

void add_readers(Tree& tree, const Conversion& conversion, const Registry& registry) {
  Tree& readers = add_child(tree, "readers", make_node(Kind::list, "--from"));
  add_child(readers, "",
            entry_from("--from", conversion.from.empty() ? "auto" : conversion.from, registry.readers()));
  if (conversion.baseline.empty() || !conversion.pipeline.empty()) return;
  Tree& entry = put_child(tree, "baseline", readers).front().second;
  put_child(open_entry(entry, "baseline", registry).options, "path",
            make_node(Kind::scalar, "BEFORE", conversion.baseline));
}

}  // namespace

Pipeline conversion_pipeline(const Conversion& conversion, Overrides overrides, const Registry& registry) {
  Layers layers =
      conversion.pipeline.empty() ? Layers{} : load_layers(conversion.pipeline, overrides, registry);
  Tree tree = make_node(Kind::map, "convert");
  if (!conversion.pipeline.empty()) add_child(tree, "baseline", make_node(Kind::list, "convert"));
  if (!conversion.from.empty() || std::ranges::none_of(layers.all, has_readers))
    add_readers(tree, conversion, registry);
  if (!conversion.pipeline.empty() && !conversion.baseline.empty())
    overrides.baseline = {conversion.baseline};
  Tree& filters = add_child(tree, "filters", make_node(Kind::list, "--filter"));
  for (const std::string& filter : conversion.filters)
    add_child(filters, "", entry_from("--filter", filter, registry.filters()));
  add_child(tree, "writers", writers_from(conversion, registry));
  layers.all.push_back({.path = "", .tree = tree, .is_command = true});
  Pipeline pipeline = resolve_pipeline(layers, overrides, registry);
  // The INPUTs replace all of the pipeline's inputs, so its other readers are dropped.
  if (!conversion.pipeline.empty() && !overrides.inputs.empty()) {
    std::vector<ReaderStep>& readers = pipeline.readers;
    readers.erase(readers.begin() + 1, std::ranges::find_if(readers, &ReaderStep::is_baseline));
  }
  return pipeline;
}

}  // namespace stackpipe
