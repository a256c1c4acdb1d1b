#include "pipeline/recipe.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "core/text/strings.hpp"
#include "pipeline/printing.hpp"

namespace stackpipe {
namespace {

/// Keeps the file's name, or all from the first folder that is a glob or a template.
std::string without_folders(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return std::string(path.substr(path.rfind('/', path.find_first_of("*?[{")) + 1));
}

template <typename Type>
std::string shareable_entry(const Step<Type>& step, const std::set<std::string>& environment) {
  const bool runs_program = step.type->about.program && !step.type->about.program(step.options).empty();
  const auto spell = [&](const OptionSpec& spec, const std::string& value) {
    if (runs_program && spec.name == "command") return std::string("'${command}'");
    const std::string text = spec.is_path() || spec.name == "path_labels" ? without_folders(value) : value;
    for (const std::string& name : environment) {
      const char* const secret =
          std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing sets any.
      if (secret != nullptr && *secret != '\0' && contains(text, secret))
        return yaml_scalar(replaced(replaced(text, "${", "$${"), secret, "${env." + name + '}'));
    }
    return print_value(spec, text);
  };
  const std::vector<std::string> options = print_options(step.type->about.options, step.options, spell);
  return step.type->about.name + (options.empty() ? "" : fmt::format(": {{{}}}", fmt::join(options, ", ")));
}

}  // namespace

std::optional<Recipe> recipe_for(const Pipeline& pipeline, const WriterStep& writer,
                                 const Registry& registry) {
  Recipe recipe{.preamble = print_preamble(pipeline, false)};
  for (const ReaderStep& reader : pipeline.readers) {
    if (registry.readers().find(reader.type->about.name) == nullptr) return std::nullopt;
    (reader.is_baseline ? recipe.baseline : recipe.readers)
        .push_back(shareable_entry(reader, pipeline.environment));
  }
  for (const std::vector<FilterStep>* filters : {&pipeline.filters, &writer.filters}) {
    for (const FilterStep& filter : *filters)
      recipe.filters.push_back(shareable_entry(filter, pipeline.environment));
  }
  return recipe;
}

}  // namespace stackpipe
