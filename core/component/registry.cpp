#include "core/component/registry.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"

namespace stackpipe {

Registry::Registry() { add(core_counters); }

void Registry::add(std::span<const Counter> counters) {
  for (const Counter& counter : counters) counters_.push_back(&counter);
}

template <typename Type>
void Registry::enter(Catalog<Type>& catalog, Type type) {
  std::vector<std::string> names = type.about.aliases;
  names.push_back(type.about.name);
  const Type* replaced = nullptr;
  for (const std::string& name : names) {
    const Type* const other = catalog.find(name);
    if (other == nullptr) continue;
    // A declared format replaces an earlier one or a built-in component, so a new component breaks no
    // pipeline.
    bool replaces = false;
    if constexpr (!std::is_same_v<Type, FilterType>)
      replaces =
          type.definition && other->about.name == name && (other->definition || other->about.plugin.empty());
    if (replaces) {
      replaced = other;
      continue;
    }
    throw UsageError(fmt::format(
        "the name {} is taken by {}", in_quotes(name),
        other->about.plugin.empty() ? "a built-in component" : "the plugin " + other->about.plugin));
  }
  std::set<std::string> options{"filters", "id", "enabled", "before", "locked", "optional"};
  for (const OptionSpec& option : type.about.options) {
    if (!options.insert(option.name).second) {
      throw UsageError(fmt::format("{} declares the option {}, and that name is taken", type.about.name,
                                   in_quotes(option.name)));
    }
  }
  const auto place =
      std::ranges::find_if(catalog.types_, [&](const Type& other) { return &other == replaced; });
  (place != catalog.types_.end() ? *place : catalog.types_.emplace_back()) = std::move(type);
}

void Registry::add(ReaderType type) {
  add_common_reader_options(type.about);
  enter(readers_, std::move(type));
}

void Registry::add(FilterType type) { enter(filters_, std::move(type)); }

void Registry::add(WriterType type) {
  add_common_writer_options(type.about);
  enter(writers_, std::move(type));
}

template <typename Type>
void Registry::add_format(Type type, LoadedPlugin origin) {
  const std::string& name = origin.name;
  const Type* const earlier = std::get<const Type*>(std::tuple(readers_.find(name), writers_.find(name)));
  if (const LoadedPlugin* other = plugin(name);
      other != nullptr && (earlier == nullptr || !earlier->definition))
    throw UsageError(fmt::format("the name {} is taken by {}", in_quotes(name), printable(other->path)));
  type.about.plugin = name;
  add(std::move(type));
  std::erase_if(plugins_, [&](const LoadedPlugin& other) { return other.name == name; });
  plugins_.push_back(std::move(origin));
}

template void Registry::add_format(ReaderType, LoadedPlugin);
template void Registry::add_format(WriterType, LoadedPlugin);

const LoadedPlugin* Registry::plugin(std::string_view name) const {
  const auto found = std::ranges::find(plugins_, name, &LoadedPlugin::name);
  return found != plugins_.end() ? &*found : nullptr;
}

const Preset* Registry::preset(std::string_view name) const {
  const auto found = std::ranges::find(presets_, name, &Preset::name);
  return found != presets_.end() ? &*found : nullptr;
}

}  // namespace stackpipe
