#include "core/config/pipeline.hpp"

#include "core/config/validation.hpp"
#include "core/io/input.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {

Pipeline load_pipeline(const std::string& path, const Overrides& overrides, const Registry& registry) {
  constexpr std::size_t largest_file = 1 << 20;
  std::string text;
  std::string origin;
  try {
    Input input(path);
    origin = printable(input.name());
    text = input.text().peek(largest_file + 1);
  } catch (const RunError& error) {
    throw UsageError(error.what());
  }
  if (text.size() > largest_file) {
    reject_at(origin, "a pipeline is at most 1 MiB; to convert a profile, use 'stackpipe convert'");
  }
  Pipeline pipeline = parse_pipeline(text, origin, overrides, registry);
  pipeline.file = path;
  return pipeline;
}

Pipeline parse_pipeline(std::string_view yaml, const std::string& origin, const Overrides& overrides,
                        const Registry& registry) {
  return validate_pipeline(parse_yaml(yaml, origin, true), overrides, registry);
}

}  // namespace stackpipe
