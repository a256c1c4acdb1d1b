#include "core/config/validation.hpp"

#include <fmt/core.h>

#include "core/config/entries.hpp"
#include "core/config/overrides.hpp"
#include "core/text/escape.hpp"
#include "core/text/pattern.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

std::string checked_value(const OptionSpec& spec, const Tree& node) {
  const Setting& given = node.data();
  if (given.kind == Kind::scalar) {
    if (auto value = spec.normalize(given.text)) return std::move(*value);
  }
  std::string cause = fmt::format("{} must be {}", spec.name, spec.expectation());
  if (given.kind == Kind::scalar) {
    cause += ", not " + in_quotes(given.text);
    const std::string advice = suggest(given.text, spec.choices);
    if (advice.ends_with('?')) cause += "; " + advice;
    if (spec.type == OptionType::pattern) cause += ": " + Pattern(given.text).fault();
  } else if (given.kind == Kind::nothing) {
    cause += ", and has no value";
  } else {
    cause += given.kind == Kind::list ? ", not a list" : ", not a map";
    if (spec.type == OptionType::text || spec.type == OptionType::pattern)
      cause += "; put the text in quotes";
  }
  reject_at(given.place, cause);
}

std::vector<std::string> checked_values(const OptionSpec& spec, const Tree& node) {
  if (!spec.takes_list() || !is(node, Kind::list)) return {checked_value(spec, node)};
  if (node.empty()) reject_at(node.data().place, fmt::format("{} is an empty list", spec.name));
  std::vector<std::string> values;
  for (const auto& [unused, item] : node) values.push_back(checked_value(spec, item));
  return values;
}

Options checked_map(const std::string& owner, const std::vector<OptionSpec>& specs, const Tree& map,
                    bool has_own_filters);

std::vector<Options> checked_records(const OptionSpec& spec, const Tree& list) {
  if (!is(list, Kind::list) || list.empty())
    reject_at(list.data().place, spec.name + " must be a list of one or more maps");
  std::vector<Options> records;
  for (const auto& [unused, item] : list) {
    if (!is(item, Kind::map)) reject_at(item.data().place, "each of " + spec.name + " must be a map");
    records.push_back(checked_map("an entry of " + spec.name, spec.fields, item, false));
  }
  return records;
}

Options checked_map(const std::string& owner, const std::vector<OptionSpec>& specs, const Tree& map,
                    bool has_own_filters) {
  Options options(specs, map.data().key_place);
  for (const auto& [key, value] : map) {
    if (has_own_filters && key == "filters") continue;
    const auto spec =
        std::find_if(specs.begin(), specs.end(), [&name = key](const auto& s) { return s.name == name; });
    if (spec == specs.end()) {
      std::vector<std::string> names;
      for (const OptionSpec& other : specs) names.push_back(other.name);
      if (has_own_filters) names.emplace_back("filters");
      reject_at(value.data().key_place,
                fmt::format("{} has no option {}; {}", owner, in_quotes(key), suggest(key, names)));
    }
    if (spec->type == OptionType::records) {
      options.set_records(key, checked_records(*spec, value), value.data().place);
    } else {
      options.set(key, checked_values(*spec, value), value.data().place);
    }
  }
  for (const OptionSpec& spec : specs) {
    if (spec.is_required && !options.is_given(spec.name))
      options.reject(fmt::format("{} needs {}: {}", owner, spec.name, spec.expectation()));
  }
  return options;
}

Options checked_options(const Entry& entry, bool has_own_filters) {
  Options options = checked_map(entry.about.name, entry.about.options, entry.options, has_own_filters);
  if (entry.about.check) entry.about.check(options);
  return options;
}

template <typename Visit>
void for_each_entry(Tree& holder, const std::string& section, const Registry& registry, Visit visit) {
  Tree* const list = find_child(holder, section);
  if (list == nullptr) return;
  for (auto& [unused, item] : open_section(*list, section)) visit(open_entry(item, section, registry));
}

std::vector<FilterStep> checked_filters(Tree& holder, const Registry& registry) {
  std::vector<FilterStep> filters;
  for_each_entry(holder, "filters", registry, [&](const Entry& entry) {
    filters.push_back({registry.filters().find(entry.about.name), checked_options(entry, false)});
  });
  return filters;
}

/// Only names: to load a file that a pipeline points to would run its author's code.
void check_plugins(Tree& tree, const Registry& registry) {
  const Tree* const wanted = find_child(tree, "plugins");
  if (wanted == nullptr) return;
  for (const std::string& name : checked_values({.name = "plugins", .type = OptionType::texts}, *wanted)) {
    const auto& loaded = registry.plugins();
    if (std::none_of(loaded.begin(), loaded.end(), [&](const auto& plugin) { return plugin.name == name; })) {
      reject_at(wanted->data().place,
                fmt::format("the plugin {} is not loaded; put its folder on STACKPIPE_PLUGIN_PATH, or give "
                            "its file with --plugin",
                            in_quotes(name)));
    }
  }
}

void check_top_level(Tree& tree) {
  // The version comes first: a newer pipeline may well have keys that this one does not know.
  if (const Tree* version = find_child(tree, "version")) {
    const auto number = parse_decimal(version->data().text);
    if (!number || number->billionths != billion) {
      reject_at(version->data().place, fmt::format("this stackpipe reads pipelines of version 1, not {}",
                                                   in_quotes(version->data().text)));
    }
  }
  const std::vector<std::string> keys{"version", "plugins", "readers", "baseline", "filters", "writers"};
  for (const auto& [key, value] : tree) {
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
      reject_at(value.data().key_place,
                fmt::format("unknown key {}; {}", in_quotes(key), suggest(key, keys)));
    }
  }
}

}  // namespace

Pipeline validate_pipeline(Tree tree, const Overrides& overrides, const Registry& registry) {
  if (!is(tree, Kind::map))
    reject_at(tree.data().place, "a pipeline is a map with the keys readers and writers");
  apply_overrides(tree, overrides, registry);
  check_top_level(tree);
  check_plugins(tree, registry);

  Pipeline pipeline;
  for (const std::string section : {"readers", "baseline"}) {
    for_each_entry(tree, section, registry, [&](const Entry& entry) {
      Step<ReaderType> step{registry.readers().find(entry.about.name), checked_options(entry, false)};
      pipeline.readers.push_back({std::move(step), section == "baseline"});
    });
  }
  pipeline.filters = checked_filters(tree, registry);
  for_each_entry(tree, "writers", registry, [&](const Entry& entry) {
    Step<WriterType> step{registry.writers().find(entry.about.name), checked_options(entry, true)};
    pipeline.writers.push_back({std::move(step), checked_filters(entry.options, registry)});
  });
  if (pipeline.readers.empty() || pipeline.readers.front().is_baseline)
    reject_at(tree.data().place, "a pipeline needs at least one entry under readers");
  if (pipeline.writers.empty())
    reject_at(tree.data().place, "a pipeline needs at least one entry under writers");
  return pipeline;
}

}  // namespace stackpipe
