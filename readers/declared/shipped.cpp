#include "readers/declared/declared.hpp"

namespace stackpipe::declared {

void add_shipped_formats(Registry& registry) {
  struct Key {
    const char* name;
    std::initializer_list<const char*> values;
  };
  static const std::initializer_list<std::initializer_list<Key>> formats{
#include "readers/declared/formats/all.inc"
  };
  // Checking the definitions would compile every pattern in every run, so a test does that.
  const Options defaults(registry.format_language().about.options, "a built-in format");
  for (const auto& keys : formats) {
    Options definition = defaults;
    for (const auto& [name, values] : keys)
      definition.set(name, {values.begin(), values.end()}, defaults.place());
    registry.add(make_reader(definition));
  }
}

}  // namespace stackpipe::declared
