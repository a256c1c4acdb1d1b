#include "cli/program.hpp"
#include "filters/builtin.hpp"
#include "readers/builtin.hpp"
#include "writers/builtin.hpp"

namespace stackpipe {

Registry make_registry(const std::function<void(Registry&)>& extend) {
  Registry registry;
  add_builtin_readers(registry);
  add_builtin_filters(registry);
  add_builtin_writers(registry);
  if (extend) extend(registry);
  registry.add(auto_reader(registry));
  return registry;
}

}  // namespace stackpipe
