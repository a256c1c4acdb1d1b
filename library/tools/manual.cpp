#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "library/tools/texts.hpp"
#include "pipeline/limit_options.hpp"
#include "pipeline/printing.hpp"

namespace stackpipe {
namespace {

constexpr std::size_t columns = 80;

std::string explain_options(const std::vector<OptionSpec>& options, std::size_t indent) {
  std::string text;
  for (const OptionSpec& option : options) {
    const std::string default_value = option.is_required             ? "; required"
                                      : option.default_value.empty() ? ""
                                                                     : "; default " + option.default_value;
    text += fmt::format("{:{}}{}: {}{}\n", "", indent, option.name, option.expectation(), default_value);
    text += wrap(option.help, columns, indent + 4) + explain_options(option.fields, indent + 4);
  }
  return text;
}

std::string explain_sample(std::string_view sample) {
  if (sample.empty() || sample.find('\0') != npos) return "";
  std::string text = "\nIt reads, for example:\n";
  while (!sample.empty()) {
    const std::string line = replaced(take_until(sample, '\n'), "\t", " ");
    text += (line.empty() ? "" : "  ") + printable(line) + '\n';
  }
  return text;
}

std::string explain_reader(const ReaderType& type, const Registry& registry) {
  if (!type.definition) return explain_sample(type.sample);
  return "\nIt is declared as:\n" + print_format(*type.definition, registry, "  ", false) +
         explain_sample(type.sample);
}

std::string explain(std::string_view kind, const About& about) {
  const std::string aliases = about.aliases.empty() ? "" : ", also " + list_in_words(about.aliases, "or");
  const std::string origin = about.plugin.empty() ? "" : ", from the plugin " + about.plugin;
  std::string text =
      fmt::format("{} ({}{}{})\n{}\n", about.name, kind, aliases, origin, wrap(about.summary, columns, 2));
  if (!about.options.empty()) {
    text += fmt::format("Options (a lone value sets {}):\n", about.options.front().name);
  }
  text += explain_options(about.options, 2);
  if (kind == "writer") text += "  filters: a list of filters\n      Applied for this writer alone.\n";
  return text + fmt::format("\nExample:\n  {}s:\n    - {}\n", kind, about.example);
}

}  // namespace

std::string list_components(const Registry& registry) {
  std::size_t width = 0;
  registry.for_each_component(
      [&](std::string_view, const About& about) { width = std::max(width, about.name.size()); });
  std::string text;
  std::string_view heading;
  registry.for_each_component([&](std::string_view kind, const About& about) {
    if (kind != heading) text += fmt::format("{}{}s:\n", heading.empty() ? "" : "\n", kind);
    heading = kind;
    text += fmt::format("  {:{}}  {}\n", about.name, width, about.summary);
  });
  text += "\npresets:\n";
  for (const Preset& preset : registry.presets())
    text += fmt::format("  {:{}}  {}\n", preset.name, width, preset.summary);
  if (!registry.plugins().empty()) text += "\nplugins:\n";
  for (const LoadedPlugin& plugin : registry.plugins())
    text += fmt::format("  {:{}}  {}, at {}\n", plugin.name, width, plugin.version, printable(plugin.path));
  return text;
}

std::string explain_component(const Registry& registry, std::string_view name) {
  std::string text;
  std::vector<std::string> names;
  registry.for_each_component([&](std::string_view kind, const About& about) {
    if (std::find(names.begin(), names.end(), about.name) == names.end()) names.push_back(about.name);
    if (about.name == name || std::ranges::count(about.aliases, name) > 0) {
      text += (text.empty() ? "" : "\n") + explain(kind, about);
      if (kind == "reader") text += explain_reader(*registry.readers().find(name), registry);
    }
  });
  if (name == "limits")
    text += "limits (a key of the pipeline; or --set limits.NAME=N)\n" + explain_options(limit_options(), 2);
  if (name == "formats")
    text += "formats (a list in the pipeline; or one in a file NAME.format.yaml)\n" +
            explain_options(registry.format_language().about.options, 2) +
            "A format with the key row is a writer. It has a name, a summary, and the options of the writer "
            "template.\n";
  if (const Preset* preset = registry.preset(name))
    text += fmt::format("{0} (preset; use it with 'extends: {0}')\n{1}\n{2}", name,
                        wrap(preset->summary, columns, 2), preset->yaml);
  for (const Preset& preset : registry.presets()) names.push_back(preset.name);
  if (text.empty())
    throw UsageError(fmt::format("unknown component {}; {}", in_quotes(name), suggest(name, names)));
  return text;
}

}  // namespace stackpipe
