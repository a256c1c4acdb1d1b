#include "core/component/manual.hpp"

#include "cli/commands.hpp"
#include "core/io/file.hpp"

namespace stackpipe::cli {

void list(const Registry& registry) { File::standard_output().write(list_components(registry)); }

void explain(const std::string& name, const Registry& registry) {
  File::standard_output().write(explain_component(registry, name));
}

}  // namespace stackpipe::cli
