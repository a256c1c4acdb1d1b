#include "pipeline/pipeline.hpp"

#include <filesystem>
#include <utility>

#include "core/files/path_template.hpp"
#include "core/text/escape.hpp"
#include "pipeline/locks.hpp"
#include "pipeline/overrides.hpp"
#include "pipeline/validation.hpp"
#include "pipeline/variables.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

/// Removes disabled entries. This precedes expanding their variables, so that those need not be set.
void remove_disabled(Tree& holder, const std::string& section, Variables& variables, const Registry& registry,
                     Mistakes& mistakes) {
  for_each_entry(holder, section, registry, mistakes, [&](const Entry& entry) {
    if (Tree* enabled = find_child(entry.options, "enabled")) {
      variables.expand_all(*enabled, mistakes);
      const auto value = flag_in(*enabled);
      if (!value && !enabled->data().is_faulty)
        mistakes.add(enabled->data().place,
                     "enabled must be true or false, not " + in_quotes(enabled->data().text));
      if (value == "false" && find_mark(entry, "locked") == nullptr)
        mistakes.attempt([&] { refuse_dropping(entry, enabled->data().place, "switches off", registry); });
      value == "false" ? check_dormant(entry, section, mistakes) : void(entry.options.erase("enabled"));
    }
    if (section == "writers") remove_disabled(entry.options, "filters", variables, registry, mistakes);
  });
  Tree* const list = find_child(holder, section);
  if (list == nullptr) return;
  for (auto item = list->begin(); item != list->end();) {
    const bool is_off = !item->second.data().is_faulty && !item->second.empty() &&
                        find_child(item->second.front().second, "enabled") != nullptr;
    item = is_off ? list->erase(item) : std::next(item);
  }
}

/// Returns the first reader's path, if it names just one file or folder.
std::optional<std::string> only_input(Tree& tree, Variables& variables, const Registry& registry,
                                      Mistakes& mistakes) {
  std::optional<std::string> input;
  bool is_first = true;
  for_each_entry(tree, "readers", registry, mistakes, [&](const Entry& entry) {
    Tree* const path = find_child(entry.options, "path");
    if (!std::exchange(is_first, false) || path == nullptr) return;
    variables.expand_all(*path, mistakes);
    const std::vector<const Tree*> paths = items_of(*path);
    if (paths.size() != 1) return;
    const std::string& text = paths[0]->data().text;
    std::error_code ignored;
    const bool names_many = text.find_first_of("*?[") != npos || PathTemplate::is_one(text);
    if (text != "-" && (!names_many || std::filesystem::exists(text, ignored))) input = text;
  });
  return input;
}

bool has_formats(const Layers& layers) {
  return std::ranges::any_of(layers.all, [](const Layer& layer) { return layer.tree.count("formats") > 0; });
}

Permissions permissions_for(const Layers& layers, Permissions permissions) {
  for (const Layer& layer : layers.all) {
    if (!layer.is_command) permissions.set_pipeline_folder(layer.tree.data().file_folder);
  }
  return permissions;
}

}  // namespace

Pipeline resolve_pipeline(const Layers& layers, const Overrides& overrides, const Registry& installed,
                          const Adjust& adjust) {
  Mistakes mistakes = layers.mistakes;
  const std::shared_ptr<Registry> own = has_formats(layers) ? std::make_shared<Registry>(installed) : nullptr;
  const std::vector<std::string> formats =
      own ? add_formats(layers.all, *own, mistakes) : std::vector<std::string>{};
  // Stop here, or each use of a faulty format would be reported as another mistake.
  if (own) mistakes.throw_if_any(layers.texts);
  const Registry& registry = own ? *own : installed;
  Variables variables(overrides.vars, overrides.permissions);
  for (const Layer& layer : layers.all) variables.declare(layer.tree, mistakes);
  if (overrides.more_vars != nullptr) variables.declare(*overrides.more_vars, mistakes);
  variables.check_assignments(layers.texts, overrides.settings, mistakes);

  Tree tree = merge_layers(layers.all, registry, mistakes);
  tree.data().is_faulty = !layers.mistakes.is_empty();
  apply_settings(tree, overrides.settings, layers.texts.empty() ? "" : ".", registry, mistakes);
  static_cast<void>(EntriesById(tree, registry, mistakes));
  check_locked_variables(tree, layers.all, variables, registry, mistakes);
  if (adjust) adjust(tree, registry, mistakes);
  for (const std::string section : sections) remove_disabled(tree, section, variables, registry, mistakes);
  refuse_dropped_gates(tree, mistakes);
  apply_paths(tree, overrides, registry, mistakes);
  apply_compare(tree, overrides.compare, registry, mistakes);

  const std::optional<std::string> input = only_input(tree, variables, registry, mistakes);
  variables.set_input([&](std::string_view reference, const std::string& place) {
    std::string written = "${" + std::string(reference) + '}';
    if (overrides.leaves_input_open) return written;
    if (!input)
      reject_at(place, written +
                           " needs one input file or folder; give it after the pipeline, or run once for "
                           "each of several with --each");
    return input_value(reference, *input);
  });
  variables.expand_all(tree, mistakes);

  Pipeline pipeline =
      validate_pipeline(tree, permissions_for(layers, overrides.permissions), registry, mistakes);
  mistakes.throw_if_any(layers.texts);
  pipeline.formats = formats;
  pipeline.own_registry = own;
  pipeline.input_lists = overrides.input_lists;
  pipeline.warnings = variables.likely_slips(layers.texts);

  pipeline.environment = variables.environment();
  pipeline.environment.insert(layers.environment.begin(), layers.environment.end());
  for (const Layer& layer : layers.all) {
    if (!layer.path.empty()) pipeline.files.push_back(layer.path);
  }
  return pipeline;
}

Pipeline load_pipeline(const std::string& path, const Overrides& overrides, const Registry& registry) {
  return resolve_pipeline(load_layers(path, overrides, registry), overrides, registry);
}

Pipeline parse_pipeline(std::string_view yaml, const std::string& origin, const Overrides& overrides,
                        const Registry& registry) {
  return resolve_pipeline(parse_layers(yaml, origin, overrides, registry), overrides, registry);
}

}  // namespace stackpipe
