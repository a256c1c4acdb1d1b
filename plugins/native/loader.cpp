#include "plugins/native/loader.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "plugins/native/declaration.hpp"

namespace stackpipe::native {
namespace {

[[noreturn]] void refuse(const std::string& path, std::string_view cause) {
  throw UsageError(fmt::format("cannot load the plugin {}: {}", printable(path), cause));
}

void add_checked(const sp_plugin* given, const std::string& path, Registry& registry) {
  if (given == nullptr) throw UsageError("stackpipe_plugin returned NULL");
  if (given->interface_version != SP_INTERFACE) {
    throw UsageError(
        fmt::format("it was built for interface version {}, and this stackpipe has version {}; "
                    "rebuild the plugin against this stackpipe",
                    given->interface_version, SP_INTERFACE));
  }
  const sp_plugin plugin = sized_item(given, 0, "sp_plugin");
  const std::string name = checked_name(plugin.name, "a plugin");
  if (const LoadedPlugin* other = registry.plugin(name))
    throw UsageError(fmt::format("the name {} is taken by {}", in_quotes(name), printable(other->path)));
  if (plugin.component_count == 0) throw UsageError("it has no components");
  for (std::size_t i = 0; i < plugin.component_count; ++i)
    add_component(sized_item(plugin.components, i, "sp_component"), name, registry);
  registry.add(LoadedPlugin{name, printable(or_empty(plugin.version)), path});
}

}  // namespace

void add_component(const sp_component& component, const std::string& plugin, Registry& registry) {
  const auto declaration = std::make_shared<const Declaration>(component, plugin);
  if (component.kind == SP_FILTER) return registry.add(filter_type(declaration));
  if (component.kind == SP_WRITER) return registry.add(writer_type(declaration));
  // The reader `auto` is registered last, as it takes all other readers' options, so its name is reserved
  // here.
  if (declaration->about.name == "auto") throw UsageError("the name 'auto' is taken by a built-in component");
  registry.add(reader_type(declaration));
}

void add_plugin(const sp_plugin* plugin, const std::string& path, Registry& registry) {
  try {
    add_checked(plugin, path, registry);
  } catch (const UsageError& error) {
    refuse(path, error.what());
  }
}

void load_plugin(const std::string& path, Registry& registry) {
  // Symbols are bound now, so that a missing one is found here and not in the middle of a run.
  void* const library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    std::string_view cause = ::dlerror();  // NOLINT(concurrency-mt-unsafe): its state is per thread.
    consume_prefix(cause, path + ": ");
    refuse(path, printable(cause));
  }
  const auto entry = reinterpret_cast<decltype(&stackpipe_plugin)>(::dlsym(library, "stackpipe_plugin"));
  if (entry == nullptr) refuse(path, "it does not export the symbol stackpipe_plugin");
  const sp_plugin* plugin = nullptr;
  try {
    plugin = entry();
  } catch (const std::exception& error) {
    refuse(path, "stackpipe_plugin threw: " + printable(error.what()));
  } catch (...) {
    refuse(path, "stackpipe_plugin threw something that is no std::exception");
  }
  add_plugin(plugin, path, registry);
}

}  // namespace stackpipe::native
