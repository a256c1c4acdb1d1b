#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "pipeline/entries.hpp"
#include "pipeline/layers.hpp"
#include "pipeline/locks.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

void append(Tree& pipeline, const std::string& key, const std::vector<const Tree*>& items,
            const std::string& place) {
  Tree& list = list_in(pipeline, key, place);
  for (const Tree* item : items) add_child(list, "", *item);
}

/// Returns the id of an opened item, or "" if it has none.
std::string id_of(const Tree& item) {
  const Tree* const id = item.data().is_faulty ? nullptr : find_child(item.front().second, "id");
  return id != nullptr ? id->data().text : "";
}

/// Appends each filter, or inserts it in front of the filter that its `before` names.
void add_filters(Tree& pipeline, const Tree& added, Mistakes& mistakes) {
  Tree& filters = list_in(pipeline, "filters", added.data().place);
  for (const auto& [unused, item] : added) {
    const Tree* const before = item.data().is_faulty ? nullptr : find_child(item.front().second, "before");
    const auto place = before == nullptr
                           ? filters.end()
                           : std::find_if(filters.begin(), filters.end(), [&](const auto& other) {
                               return id_of(other.second) == before->data().text;
                             });
    if (before != nullptr && place == filters.end())
      mistakes.add(before->data().place, "no earlier filter has the id " + in_quotes(before->data().text));
    Tree& inserted = filters.insert(place, {"", item})->second;
    if (before != nullptr) inserted.front().second.erase("before");
  }
}

void change_entry(const Entry& entry, const Tree& change, const Registry& registry) {
  const std::string& place = change.data().key_place;
  refuse_change(entry, place);
  if (find_child(change, "filters") != nullptr) refuse_dropping(entry, place, "replaces", registry);
  if (is(change, Kind::scalar) && (flag_in(change) || contains(change.data().text, "${"))) {
    put_child(entry.options, "enabled", change);
    return;
  }
  if (!is(change, Kind::map))
    reject_at(change.data().place, "a change is a map of options, such as {count: 3}, or off or on");
  for (const auto& [option, value] : change) {
    const bool is_known =
        option == "enabled" || option == "filters" || option == "optional" || entry.about.has_option(option);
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
      if (const Entry* entry = entries.find(id, change.data().key_place))
        change_entry(*entry, change, registry);
    });
    // The change may have replaced an id or a writer's filters, so the index is rebuilt.
    if (find_child(change, "filters") != nullptr || find_child(change, "id") != nullptr)
      entries = EntriesById(pipeline, registry, mistakes);
  }
}

void add_limits(Tree& merged, const Tree& limits, Mistakes& mistakes) {
  if (!is(limits, Kind::map) && !is(limits, Kind::nothing))
    return mistakes.add(limits.data().place, "limits is a map, such as {record_mib: 256}");
  for (const auto& [name, value] : limits) put_child(merged, name, value);
}

/// Applies `add: {ID: {OPTION: ITEMS}}` to an entry.
void add_to_entry(const Entry& entry, const Tree& lists) {
  std::vector<std::string> names;
  for (const OptionSpec& spec : entry.about.options) {
    if (spec.takes_list() && !spec.takes_pairs) names.push_back(spec.name);
  }
  if (!is(lists, Kind::map) || names.empty())
    reject_at(lists.data().place,
              names.empty() ? entry.about.name + " has no option that is a list"
                            : fmt::format("give the list to add to, as in {{{}: [...]}}", names.back()));
  for (const auto& [option, items] : lists) {
    if (std::ranges::count(names, option) == 0)
      reject_at(items.data().key_place, fmt::format("{} has no list {}; {}", entry.about.name,
                                                    in_quotes(option), suggest(option, names)));
    const std::string& mark =
        std::ranges::find(entry.about.options, option, &OptionSpec::name)->addition_mark;
    if (mark.empty()) refuse_change(entry, items.data().key_place);
    Tree all = make_node(Kind::list, items.data().place);
    if (const Tree* earlier = find_child(entry.options, option)) {
      for (const Tree* item : items_of(*earlier)) add_child(all, "", *item);
    }
    for (const Tree* item : items_of(items)) {
      Tree& added = add_child(all, "", *item);
      if (find_mark(entry, "locked") != nullptr && is(added, Kind::map))
        put_child(added, mark, make_node(Kind::scalar, added.data().place, "true"));
    }
    put_child(entry.options, option, all);
  }
}

class Merger {
 public:
  Merger(const std::string& place, const Registry& registry, Mistakes& mistakes)
      : pipeline_(make_node(Kind::map, place)), registry_(registry), mistakes_(mistakes) {
    add_child(pipeline_, "limits", make_node(Kind::map, place));
  }

  void merge(const Layer& layer) {
    if (const Tree* limits = find_child(layer.tree, "limits"))
      add_limits(*find_child(pipeline_, "limits"), *limits, mistakes_);
    for (const std::string section : sections) {
      if (const Tree* given = find_child(layer.tree, section)) merge_section(layer, section, *given);
    }
    if (const Tree* plugins = find_child(layer.tree, "plugins"))
      append(pipeline_, "plugins", items_of(*plugins), plugins->data().place);
    if (const Tree* additions = find_child(layer.tree, "add")) add(*additions);
    if (const Tree* changes = find_child(layer.tree, "change"))
      apply_changes(pipeline_, *changes, registry_, mistakes_);
  }

  Tree result() { return pipeline_; }

 private:
  Tree opened(Tree list, const std::string& section) {
    for_each_entry_in(list, section, registry_, mistakes_, [](const Entry& /*entry*/) {});
    return list;
  }

  /// Keeps and marks the inherited gates, except those that a writer of the same kind and id replaces.
  void keep_gates(const Tree& inherited, Tree& writers, const std::string& place) const {
    for (const auto& [unused, item] : inherited) {
      if (item.data().is_faulty || !registry_.writers().find(item.front().first)->about.is_gate) continue;
      const auto is_successor = [&, &gate = item](const auto& other) {
        return !id_of(gate).empty() && id_of(other.second) == id_of(gate) &&
               other.second.front().first == gate.front().first;
      };
      if (std::none_of(writers.begin(), writers.end(), is_successor))
        add_child(writers, "", item).data().dropped_at = place;
    }
  }

  void merge_section(const Layer& layer, const std::string& section, Tree list) {
    if (layer.is_preset) for_each_setting(list, [](Setting& setting) { setting.is_from_preset = true; });
    const std::string place = list.data().key_place;
    list = opened(list, section);
    if (section == "filters") return add_filters(pipeline_, list, mistakes_);
    const Tree* const inherited = find_child(pipeline_, section);
    if (layer.is_preset && inherited != nullptr && !inherited->data().is_from_preset) return;
    if (!layer.is_command) {
      const bool is_free =
          mistakes_.attempt([&] { refuse_dropping(pipeline_, section, place, "replaces", registry_); });
      if (is_free && section == "writers" && inherited != nullptr) keep_gates(*inherited, list, place);
    } else if (section == "writers" && inherited != nullptr) {
      for_each_entry_in(list, section, registry_, mistakes_,
                        [&](const Entry& own) { take_shared_options(own, *inherited, registry_); });
    }
    put_child(pipeline_, section, list);
  }

  void add(const Tree& additions) {
    if (is(additions, Kind::nothing)) return;
    if (!is(additions, Kind::map))
      return mistakes_.add(additions.data().place, "add is a map, such as {writers: [top]}");
    for (const auto& [key, value] : additions) {
      if (std::ranges::count(sections, key) > 0) {
        add_to_section(key, value);
        continue;
      }
      const EntriesById entries(pipeline_, registry_, mistakes_);
      mistakes_.attempt([&, &id = key, &lists = value] {
        const std::string advice = suggest(id, {sections.begin(), sections.end()});
        if (is(lists, Kind::list))
          reject_at(
              lists.data().key_place,
              fmt::format(
                  "{} is no section; {}", in_quotes(id),
                  advice.ends_with('?')
                      ? advice
                      : "to add to one entry, give its id and the option, as in {gate: {rules: [...]}}"));
        if (const Entry* entry = entries.find(id, lists.data().key_place)) add_to_entry(*entry, lists);
      });
    }
  }

  /// Adds entries to a section. Readers and writers that came from a preset are replaced instead.
  void add_to_section(const std::string& section, const Tree& given) {
    const Tree list = opened(given, section);
    if (section == "filters") return add_filters(pipeline_, list, mistakes_);
    if (list_in(pipeline_, section, list.data().place).data().is_from_preset) pipeline_.erase(section);
    append(pipeline_, section, items_of(list), list.data().place);
  }

  Tree pipeline_;
  const Registry& registry_;
  Mistakes& mistakes_;
};

}  // namespace

Tree merge_layers(const std::vector<Layer>& layers, const Registry& registry, Mistakes& mistakes) {
  Merger merger(layers.back().tree.data().place, registry, mistakes);
  for (const Layer& layer : layers) merger.merge(layer);
  return merger.result();
}

void refuse_dropped_gates(const Tree& pipeline, Mistakes& mistakes) {
  const Tree* const writers = find_child(pipeline, "writers");
  if (writers == nullptr) return;
  for (const auto& [unused, item] : *writers) {
    if (item.data().dropped_at.empty()) continue;
    const std::string id = id_of(item);
    mistakes.add(
        item.data().dropped_at,
        fmt::format("this would drop the inherited {} at {}; list these writers under add: to keep it, or {}",
                    item.front().first, item.data().place,
                    id.empty() ? "give it an id and switch it off under change:"
                               : fmt::format("switch it off with change: {{{}: off}}", printable(id))));
  }
}

}  // namespace stackpipe
