#include "core/config/validation.hpp"
#include "readers/declared/declared.hpp"

namespace stackpipe::declared {

std::vector<std::string_view> shipped_formats() {
  return {
#include "readers/declared/formats/bcc_profile.format.yaml.inc"
      ,
#include "readers/declared/formats/bcc_offcputime.format.yaml.inc"
      ,
#include "readers/declared/formats/gdb.format.yaml.inc"
      ,
#include "readers/declared/formats/eu_stack.format.yaml.inc"
      ,
#include "readers/declared/formats/py_spy_dump.format.yaml.inc"
      ,
#include "readers/declared/formats/macos_sample.format.yaml.inc"
      ,
  };
}

void add_shipped_formats(Registry& registry) {
  // The full check would compile every pattern in every run. A test makes it.
  const About keys{
      .name = "a format", .summary = "", .example = "", .options = registry.format_language().about.options};
  for (const std::string_view yaml : shipped_formats()) {
    Mistakes mistakes;
    const std::optional<Options> definition =
        checked_options(keys, parse_yaml(yaml, "a built-in format", false), mistakes);
    mistakes.throw_if_any({});
    if (definition) registry.add(make_reader(*definition));
  }
}

}  // namespace stackpipe::declared
