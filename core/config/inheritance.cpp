#include "core/config/inheritance.hpp"

#include <fmt/core.h>

#include "core/config/entries.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

void mark_from_preset(Tree& tree) {
  tree.data().is_from_preset = true;
  for (auto& [key, child] : tree) mark_from_preset(child);
}

void append(Tree& pipeline, const std::string& key, const std::vector<const Tree*>& items,
            const std::string& place) {
  Tree* list = find_child(pipeline, key);
  if (list == nullptr) list = &add_child(pipeline, key, make_node(Kind::list, place));
  for (const Tree* item : items) add_child(*list, "", *item);
}

/// At the end, or where `before` says.
void add_filters(Tree& pipeline, const Tree& added, Mistakes& mistakes) {
  append(pipeline, "filters", {}, added.data().place);
  Tree& filters = *find_child(pipeline, "filters");
  const auto option_of = [](const Tree& item, const std::string& key) {
    return item.data().is_faulty ? nullptr : find_child(item.front().second, key);
  };
  for (const auto& [unused, item] : added) {
    const Tree* const before = option_of(item, "before");
    const auto place = before == nullptr
                           ? filters.end()
                           : std::find_if(filters.begin(), filters.end(), [&](const auto& other) {
                               const Tree* const id = option_of(other.second, "id");
                               return id != nullptr && id->data().text == before->data().text;
                             });
    if (before != nullptr && place == filters.end())
      mistakes.add(before->data().place, "no earlier filter has the id " + in_quotes(before->data().text));
    Tree& inserted = filters.insert(place, {"", item})->second;
    if (before != nullptr) inserted.front().second.erase("before");
  }
}

void change_entry(const Entry& entry, const Tree& change) {
  if (is(change, Kind::scalar)) {
    const bool is_switch = OptionSpec{.type = OptionType::flag}.normalize(change.data().text) ||
                           contains(change.data().text, "${");
    if (!is_switch)
      reject_at(change.data().place, "a change is a map of options, such as {count: 3}, or off or on");
    put_child(entry.options, "enabled", change);
    return;
  }
  if (!is(change, Kind::map))
    reject_at(change.data().place, "a change is a map of options, such as {count: 3}, or off or on");
  for (const auto& [option, value] : change) {
    const bool is_known = option == "enabled" || option == "filters" ||
                          std::ranges::count(entry.about.options, option, &OptionSpec::name) > 0;
    const bool is_reset = is(value, Kind::nothing) && is_known;
    is_reset ? void(entry.options.erase(option)) : void(put_child(entry.options, option, value));
  }
}

void apply_changes(Tree& pipeline, const Tree& changes, const Registry& registry, Mistakes& mistakes) {
  if (is(changes, Kind::nothing)) return;
  if (!is(changes, Kind::map))
    return mistakes.add(changes.data().place, "change is a map from the ids of entries to their new options");
  EntriesById entries(pipeline, registry, mistakes);
  for (const auto& [id, change] : changes) {
    mistakes.attempt([&, &id = id, &change = change] {
      if (const Entry* entry = entries.find(id, change.data().key_place)) change_entry(*entry, change);
    });
    // It may have replaced a writer's filters, and so the entries that were found among them.
    if (find_child(change, "filters") != nullptr || find_child(change, "id") != nullptr)
      entries = EntriesById(pipeline, registry, mistakes);
  }
}

void add_limits(Tree& merged, const Tree& limits, Mistakes& mistakes) {
  if (!is(limits, Kind::map) && !is(limits, Kind::nothing))
    return mistakes.add(limits.data().place, "limits is a map, such as {record_mib: 256}");
  for (const auto& [name, value] : limits) put_child(merged, name, value);
}

}  // namespace

Tree merge_layers(const std::vector<Layer>& layers, const Registry& registry, Mistakes& mistakes) {
  Tree pipeline = make_node(Kind::map, layers.back().tree.data().place);
  Tree& limits = add_child(pipeline, "limits", make_node(Kind::map, pipeline.data().place));
  for (const Layer& layer : layers) {
    if (const Tree* given = find_child(layer.tree, "limits")) add_limits(limits, *given, mistakes);
    for (const std::string section : sections) {
      const Tree* const given = find_child(layer.tree, section);
      if (given == nullptr) continue;
      Tree list = *given;
      if (layer.is_preset) mark_from_preset(list);
      for_each_entry_in(list, section, registry, mistakes, [](const Entry& /*entry*/) {});
      const Tree* const inherited = find_child(pipeline, section);
      if (section == "filters") {
        add_filters(pipeline, list, mistakes);
      } else if (!layer.is_preset || inherited == nullptr || inherited->data().is_from_preset) {
        put_child(pipeline, section, list);
      }
    }
    if (const Tree* plugins = find_child(layer.tree, "plugins"))
      append(pipeline, "plugins", items_of(*plugins), plugins->data().place);
    if (const Tree* changes = find_child(layer.tree, "change"))
      apply_changes(pipeline, *changes, registry, mistakes);
  }
  return pipeline;
}

}  // namespace stackpipe
