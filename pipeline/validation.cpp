#include "pipeline/validation.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "core/text/pattern.hpp"
#include "pipeline/limit_options.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

std::string complaint_about(const OptionSpec& spec, const Setting& given) {
  std::string cause = fmt::format("{} must be {}", spec.name, spec.expectation());
  if (given.kind == Kind::scalar) {
    cause += ", not " + in_quotes(given.text);
    const std::string advice = suggest(given.text, spec.choices);
    if (advice.ends_with('?')) cause += "; " + advice;
    if (spec.type == OptionType::pattern)
      cause +=
          ": " + (given.text.empty() ? "it would match everything, as . does" : Pattern(given.text).fault());
  } else if (given.kind == Kind::nothing) {
    cause += ", and has no value";
  } else {
    cause += given.kind == Kind::list ? ", not a list" : ", not a map";
    if (spec.type == OptionType::text || spec.type == OptionType::pattern)
      cause += "; put the text in quotes";
  }
  return cause;
}

/// A list counts as given by a pipeline file if any of its items was.
std::string file_folder_of(const Tree& value) {
  for (const Tree* item : items_of(value)) {
    if (!item->data().file_folder.empty()) return item->data().file_folder;
  }
  return {};
}

/// Checks the options of one entry.
class OptionChecker {
 public:
  explicit OptionChecker(Mistakes& mistakes, Permissions permissions = {})
      : mistakes_(mistakes), permissions_(std::move(permissions)) {}

  Options check(const Entry& entry, const std::string& section) {
    std::vector<std::string> others{"id", "enabled", "locked"};
    if (section == "writers") others.emplace_back("filters");
    if (section == "filters") others.emplace_back("optional");

    if (const Tree* optional = find_child(entry.options, "optional");
        optional != nullptr && section == "filters")
      checked_value({.name = "optional", .type = OptionType::flag}, optional->data());
    Options options = checked_map(entry.about.name, entry.about.options, entry.options, others);
    if (is_sound_ && entry.about.check) mistakes_.attempt([&] { entry.about.check(options); });
    return options;
  }

  std::optional<Options> check_plain(const About& about, const Tree& map) {
    Options options = checked_map(about.name, about.options, map, {});
    if (!is_sound_ || (about.check && !mistakes_.attempt([&] { about.check(options); }))) return std::nullopt;
    return options;
  }

  Limits check_limits(const Tree& map) {
    const Options options = checked_map("limits", limit_options(), map, {});
    return is_sound_ ? limits_from(options) : Limits{};
  }

 private:
  void note(const std::string& place, const std::string& cause) {
    mistakes_.add(place, cause);
    is_sound_ = false;
  }

  std::string checked_value(const OptionSpec& spec, const Setting& given) {
    if (given.is_faulty) {
      is_sound_ = false;
      return {};
    }
    auto value = given.kind == Kind::scalar ? spec.normalize(given.text) : std::nullopt;
    if (!value) note(given.place, complaint_about(spec, given));
    return value.value_or("");
  }

  std::vector<std::string> checked_values(const OptionSpec& spec, const Tree& node) {
    if (spec.takes_pairs && is(node, Kind::map) && !node.empty()) {
      std::vector<std::string> pairs;
      for (const auto& [key, value] : node)
        pairs.push_back(key + '=' + checked_value({.name = "the label " + printable(key)}, value.data()));
      return pairs;
    }
    if (!spec.takes_list() || !is(node, Kind::list)) return {checked_value(spec, node.data())};
    if (node.empty()) note(node.data().place, spec.name + " is an empty list");
    std::vector<std::string> values;
    for (const auto& [unused, item] : node) values.push_back(checked_value(spec, item.data()));
    return values;
  }

  std::vector<Options> checked_records(const OptionSpec& spec, const Tree& list) {
    std::vector<Options> records;
    if (!is(list, Kind::list) || list.empty()) {
      note(list.data().place, spec.name + " must be a list of one or more maps");
      return records;
    }
    for (const auto& [unused, item] : list) {
      if (is(item, Kind::map)) {
        records.push_back(checked_map("an entry of " + spec.name, spec.fields, item, {}));
      } else {
        note(item.data().place, "each of " + spec.name + " must be a map");
      }
    }
    return records;
  }

  /// `others` are the keys that are allowed besides the options.
  Options checked_map(const std::string& owner, const std::vector<OptionSpec>& specs, const Tree& map,
                      const std::vector<std::string>& others) {
    Options options(specs, map.data().key_place, permissions_);
    bool has_unknown = false;
    for (const auto& [key, value] : map) {
      if (std::find(others.begin(), others.end(), key) != others.end()) continue;
      const auto spec = std::ranges::find(specs, key, &OptionSpec::name);
      if (spec == specs.end()) {
        std::vector<std::string> names = names_of(specs);
        names.insert(names.end(), others.begin(), others.end());
        note(value.data().key_place,
             fmt::format("{} has no option {}; {}", owner, in_quotes(key), suggest(key, names)));
        has_unknown = true;
      } else if (spec->type == OptionType::records) {
        options.set_records(key, checked_records(*spec, value), value.data().place);
      } else {
        std::vector<std::string> item_places;
        for (const auto& [unused, item] : value) item_places.push_back(item.data().place);
        options.set(key, checked_values(*spec, value), value.data().place, item_places,
                    file_folder_of(value));
      }
    }
    for (const OptionSpec& spec : specs) {
      if (spec.is_required && !options.is_given(spec.name) && !has_unknown)
        note(map.data().key_place, fmt::format("{} needs {}: {}", owner, spec.name, spec.expectation()));
    }
    return options;
  }

  Mistakes& mistakes_;
  Permissions permissions_;
  bool is_sound_ = true;
};

/// A pipeline may only name plugins, because loading a file that it points to would run its author's code.
std::vector<std::string> checked_plugins(const Tree& tree, const Registry& registry, Mistakes& mistakes) {
  std::vector<std::string> names;
  const Tree* const wanted = find_child(tree, "plugins");
  if (wanted == nullptr) return names;
  for (const Tree* item : items_of(*wanted)) {
    const std::string& name = item->data().text;
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    if (registry.plugin(name) != nullptr) continue;
    mistakes.add(
        item->data().place,
        !is(*item, Kind::scalar)
            ? "plugins is a list of names"
            : "the plugin " + in_quotes(name) +
                  " is not loaded; put its folder on STACKPIPE_PLUGIN_PATH, or give its file with --plugin");
  }
  return names;
}

}  // namespace

std::optional<Options> checked_options(const About& about, const Tree& map, Mistakes& mistakes) {
  return OptionChecker(mistakes).check_plain(about, map);
}

void check_dormant(const Entry& entry, const std::string& section, Mistakes& mistakes) {
  Tree options = entry.options;
  // A value that has a variable cannot be checked, and marking it as faulty skips it.
  for_each_setting(options, [](Setting& setting) {
    if (!setting.home.empty() && contains(setting.text, "${")) setting.is_faulty = true;
  });
  OptionChecker(mistakes).check({entry.about, options}, section);
}

Pipeline validate_pipeline(Tree& tree, const Permissions& permissions, const Registry& registry,
                           Mistakes& mistakes) {
  Pipeline pipeline{.plugins = checked_plugins(tree, registry, mistakes),
                    .limits = OptionChecker(mistakes).check_limits(*find_child(tree, "limits")),
                    .permissions = permissions};
  const auto step_of = [&]<typename Type>(const Entry& entry, const std::string& section,
                                          const Catalog<Type>& catalog) {
    const Tree* const id = find_child(entry.options, "id");
    // A preset is made for many programs, so some of its filters will match nothing.
    const bool is_optional = find_mark(entry, "optional") != nullptr ||
                             (section == "filters" && entry.options.data().is_from_preset);
    return Step<Type>{
        catalog.find(entry.about.name),        OptionChecker(mistakes, permissions).check(entry, section),
        id != nullptr ? id->data().text : "",  entry.options.data().is_from_preset,
        find_mark(entry, "locked") != nullptr, is_optional};
  };
  const auto filters_of = [&](Tree& holder) {
    std::vector<FilterStep> filters;
    for_each_entry(holder, "filters", registry, mistakes, [&](const Entry& entry) {
      filters.push_back(step_of(entry, "filters", registry.filters()));
    });
    return filters;
  };
  for (const std::string section : {"readers", "baseline"}) {
    for_each_entry(tree, section, registry, mistakes, [&](const Entry& entry) {
      pipeline.readers.push_back({step_of(entry, section, registry.readers()), section == "baseline"});
    });
  }
  pipeline.filters = filters_of(tree);
  for_each_entry(tree, "writers", registry, mistakes, [&](const Entry& entry) {
    pipeline.writers.push_back({step_of(entry, "writers", registry.writers()), filters_of(entry.options)});
  });
  for (const std::string section : {"readers", "writers"}) {
    // A section that seems to be missing is mostly one whose key is misspelt.
    const Tree* const list = find_child(tree, section);
    if (list != nullptr ? list->empty() && !list->data().is_faulty : !tree.data().is_faulty)
      mistakes.add((list != nullptr ? *list : tree).data().place,
                   "a pipeline needs at least one entry under " + section);
  }
  return pipeline;
}

}  // namespace stackpipe
