#include "core/config/entries.hpp"

#include <fmt/core.h>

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
    const std::string name = item.data().text;
    item = make_node(Kind::map, place);
    add_child(item, name, make_node(Kind::nothing, place));
  }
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
    if (!is(value, Kind::nothing)) {
      if (about->options.empty())
        reject_at(value.data().place, fmt::format("{} takes no options", about->name));
      add_child(options, about->options.front().name, value);
    }
    value.swap(options);
  }
  return {*about, value};
}

Tree& open_section(Tree& value, const std::string& section) {
  if (is(value, Kind::nothing)) value.data().kind = Kind::list;
  if (!is(value, Kind::list)) {
    reject_at(value.data().place, fmt::format("{} is a list; start each entry with '- '", section));
  }
  return value;
}

}  // namespace stackpipe
