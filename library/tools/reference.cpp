#include <fmt/core.h>

#include "library/tools/texts.hpp"
#include "pipeline/limit_options.hpp"

namespace stackpipe {
namespace {

std::string cell(const std::string& text) {
  return replaced(replaced(replaced(text, "|", "\\|"), "<", "\\<"), "*", "\\*");
}

std::string option_rows(const std::vector<OptionSpec>& specs, const std::string& prefix) {
  std::string rows;
  for (const OptionSpec& spec : specs) {
    const std::string default_value = spec.is_required             ? "required"
                                      : spec.default_value.empty() ? ""
                                                                   : '`' + spec.default_value + '`';
    rows += fmt::format("| `{}{}` | {} | {} | {} |\n", prefix, spec.name, cell(spec.expectation()),
                        default_value, cell(spec.help));
    rows += option_rows(spec.fields, spec.name + "[].");
  }
  return rows;
}

std::string table_of(const std::vector<OptionSpec>& specs) {
  return specs.empty()
             ? ""
             : "\n| Option | Value | Default | Meaning |\n|---|---|---|---|\n" + option_rows(specs, "");
}

/// Documents one kind of component. The options in `common` are shared by all, and are listed only once.
template <typename Type>
std::string section(const std::string& heading, const Catalog<Type>& catalog,
                    const std::vector<std::string>& common) {
  const auto options_of = [&](const About& about, bool are_common) {
    std::vector<OptionSpec> specs = about.options;
    std::erase_if(specs, [&](const OptionSpec& spec) {
      return (std::ranges::count(common, spec.name) > 0) != are_common;
    });
    return specs;
  };
  std::string text =
      "\n## " + heading + '\n' +
      (common.empty() ? "" : "\nAll have:\n" + table_of(options_of(catalog.begin()->about, true)));
  for (const Type& type : catalog) {
    const About& about = type.about;
    text +=
        fmt::format("\n### {}\n\n{}.{}{}\n\n    - {}\n", about.name, cell(about.summary),
                    about.aliases.empty() ? "" : " Also called " + list_in_words(about.aliases, "or") + '.',
                    about.plugin.empty() ? "" : " From the plugin " + about.plugin + '.', about.example);
    if (about.name != "auto") text += table_of(options_of(about, false));
  }
  return text;
}

}  // namespace

std::string component_reference(const Registry& registry) {
  std::string text =
      "# Reference\n\nThis page is what `stackpipe generate reference` prints. To change it, change the "
      "declarations.\n" +
      section("Readers", registry.readers(), {common_reader_options.begin(), common_reader_options.end()}) +
      section("Filters", registry.filters(), {}) +
      section("Writers", registry.writers(), {"path", "metric"}) + "\n## A declared format\n" +
      table_of(registry.format_language().about.options) + "\n## Limits\n" + table_of(limit_options()) +
      "\n## Presets\n\n| Preset | What it does |\n|---|---|\n";
  for (const Preset& preset : registry.presets())
    text += fmt::format("| `{}` | {} |\n", preset.name, cell(preset.summary));
  return text;
}

}  // namespace stackpipe
