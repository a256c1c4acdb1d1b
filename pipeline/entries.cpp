#include "pipeline/entries.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

template <typename Type>
const About* about_in(const Catalog<Type>& catalog, const std::string& name) {
  const Type* type = catalog.find(name);
  return type == nullptr ? nullptr : &type->about;
}

const About* find_about(const Registry& registry, std::string_view section, const std::string& name) {
  if (section == "readers") return about_in(registry.readers(), name);
  return section == "filters" ? about_in(registry.filters(), name) : about_in(registry.writers(), name);
}

std::vector<std::string> names_in(const Registry& registry, std::string_view section) {
  if (section == "readers") return registry.readers().names();
  return section == "filters" ? registry.filters().names() : registry.writers().names();
}

std::string_view singular(std::string_view section) { return section.substr(0, section.size() - 1); }

[[noreturn]] void reject_name(const Registry& registry, std::string_view section, const std::string& name,
                              const std::string& place) {
  std::string advice = suggest(name, names_in(registry, section));
  if (const std::size_t colon = name.find(':');
      colon != npos && find_about(registry, section, name.substr(0, colon))) {
    advice = "put a space after the colon";
  }
  for (const std::string_view other : {"readers", "filters", "writers"}) {
    if (find_about(registry, other, name) != nullptr) {
      advice = fmt::format("it is a {}, and the {} are {}", singular(other), section,
                           list_in_words(names_in(registry, section), "and"));
    }
  }
  reject_at(place, fmt::format("unknown {} {}; {}", singular(section), in_quotes(name), advice));
}

}  // namespace

Entry open_entry(Tree& item, const std::string& list_name, const Registry& registry) {
  const std::string section = list_name == "baseline" ? "readers" : list_name;
  const std::string place = item.data().place;
  if (is(item, Kind::scalar)) {
    Tree nothing = make_node(Kind::nothing, place);
    nothing.data().is_from_preset = item.data().is_from_preset;
    item.data().kind = Kind::map;
    add_child(item, std::exchange(item.data().text, ""), nothing);
  }
  Tree beside;
  for (const std::string key : {"id", "enabled", "before", "locked", "optional"}) {
    if (find_about(registry, section, key) != nullptr) continue;
    if (const Tree* value = find_child(item, key)) add_child(beside, key, *value);
    item.erase(key);
  }
  if (item.empty() && !beside.empty())
    reject_at(place, "this entry names no component; to change an inherited one, list its id under change:");
  if (!is(item, Kind::map) || item.empty()) {
    reject_at(place, fmt::format("a {} is written as 'name' or 'name: options'", singular(section)));
  }
  auto& [name, value] = item.front();
  const About* about = find_about(registry, section, name);
  if (about == nullptr) reject_name(registry, section, name, value.data().key_place);
  if (item.size() > 1) {
    const auto& [other, other_value] = *std::next(item.begin());
    reject_at(
        other_value.data().key_place,
        fmt::format(
            "{} stands beside {}; indent it further to make it an option, or start a new entry with '- '",
            in_quotes(other), in_quotes(name)));
  }
  if (!is(value, Kind::map)) {
    Tree options = make_node(Kind::map, value.data().key_place);
    options.data().is_from_preset = value.data().is_from_preset;
    if (!is(value, Kind::nothing)) {
      if (about->options.empty())
        reject_at(value.data().place, fmt::format("{} takes no options", about->name));
      add_child(options, about->options.front().name, value);
    }
    value.swap(options);
  }
  for (const auto& [key, moved] : beside) {
    if (find_child(value, key) != nullptr) reject_at(moved.data().key_place, key + " is given twice");
    add_child(value, key, moved);
  }
  return {*about, value};
}

const Tree* find_mark(const Entry& entry, const std::string& key) {
  const Tree* const mark = find_child(entry.options, key);
  return mark != nullptr && flag_in(*mark) == "true" ? mark : nullptr;
}

Tree& open_section(Tree& value, const std::string& section) {
  if (is(value, Kind::nothing)) value.data().kind = Kind::list;
  if (!is(value, Kind::list)) {
    reject_at(value.data().place, fmt::format("{} is a list; start each entry with '- '", section));
  }
  return value;
}

void for_each_entry_in(Tree& list, const std::string& section, const Registry& registry, Mistakes& mistakes,
                       const VisitEntry& visit) {
  if (!mistakes.attempt([&] { open_section(list, section); })) {
    list = make_node(Kind::list, list.data().place);
    list.data().is_faulty = true;
  }
  for (auto& [unused, value] : list) {
    Tree& item = value;
    std::optional<Entry> entry;
    if (!item.data().is_faulty) mistakes.attempt([&] { entry.emplace(open_entry(item, section, registry)); });
    item.data().is_faulty = !entry;
    if (entry) visit(*entry);
  }
}

void for_each_entry(Tree& holder, const std::string& section, const Registry& registry, Mistakes& mistakes,
                    const VisitEntry& visit) {
  if (Tree* list = find_child(holder, section)) for_each_entry_in(*list, section, registry, mistakes, visit);
}

void take_shared_options(const Entry& added, Tree writers, const Registry& registry) {
  Mistakes told_elsewhere;
  for_each_entry_in(writers, "writers", registry, told_elsewhere, [&](const Entry& other) {
    for (const OptionSpec& spec : other.about.options) {
      const Tree* const value = find_child(other.options, spec.name);
      const auto own = std::ranges::find(added.about.options, spec.name, &OptionSpec::name);
      if (spec.is_shared && value != nullptr && own != added.about.options.end() && own->is_shared &&
          added.options.count(spec.name) == 0)
        add_child(added.options, spec.name, *value);
    }
  });
}

EntriesById::EntriesById(Tree& pipeline, const Registry& registry, Mistakes& mistakes) {
  const auto add_section = [&](Tree& holder, const std::string& section, const Tree* outer_lock,
                               const VisitEntry& then) {
    for_each_entry(holder, section, registry, mistakes, [&](const Entry& entry) {
      add({entry.about, entry.options, outer_lock}, mistakes);
      if (then) then(entry);
    });
    const Tree* const list = find_child(holder, section);
    has_faulty_ =
        has_faulty_ || (list != nullptr && std::any_of(list->begin(), list->end(), [](const auto& item) {
                          return item.second.data().is_faulty;
                        }));
  };
  for (const std::string section : sections) {
    add_section(pipeline, section, nullptr, [&](const Entry& entry) {
      if (section == "writers") add_section(entry.options, "filters", find_mark(entry, "locked"), nullptr);
    });
  }
}

const Entry* EntriesById::find(const std::string& id, const std::string& place) const {
  if (const auto found = entries_.find(id); found != entries_.end()) return &found->second;
  if (has_faulty_) return nullptr;
  std::vector<std::string> ids;
  for (const auto& [other, entry] : entries_) ids.push_back(other);
  reject_at(place, fmt::format("no entry has the id {}{}", in_quotes(id),
                               ids.empty() ? "" : "; " + suggest(id, ids)));
}

void EntriesById::add(const Entry& entry, Mistakes& mistakes) {
  const Tree* const id = find_child(entry.options, "id");
  if (id == nullptr) return;
  const std::string& name = id->data().text;
  if (!is_identifier(name) || name == "limits" || std::ranges::count(sections, name) > 0)
    return mistakes.add(
        id->data().place,
        "an id is of letters, digits, _ and -, starts with a letter, and is no section's name");
  const auto [earlier, is_new] = entries_.try_emplace(name, entry);
  if (is_new) return;
  mistakes.add(id->data().place,
               fmt::format("the id '{}' is taken, at {}; to change that entry, list its id under change:",
                           name, find_child(earlier->second.options, "id")->data().place));
}

}  // namespace stackpipe
