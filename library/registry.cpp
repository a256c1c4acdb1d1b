#include "library/registry.hpp"

#include "core/partial/partial.hpp"
#include "filters/builtin.hpp"
#include "plugins/exec/exec.hpp"
#include "plugins/native/loader.hpp"
#include "readers/builtin.hpp"
#include "writers/builtin.hpp"

namespace stackpipe {

Registry make_registry(const std::vector<std::string>& plugins) {
  Registry registry;
  registry.add(partial::reader());
  add_builtin_readers(registry);
  add_builtin_filters(registry);
  add_builtin_writers(registry);
  exec::add_components(registry);
  for (const std::string& path : plugins) native::load_plugin(path, registry);
  registry.add(auto_reader(registry));
  return registry;
}

}  // namespace stackpipe
