#include "pipeline/printing.hpp"

#include <fmt/format.h>

#include <utility>

#include "pipeline/variables.hpp"

namespace stackpipe {
namespace {

template <typename Type>
std::string entry_text(const Step<Type>& step, const std::string& indent,
                       const std::string& own_filters = "") {
  std::vector<std::string> lines = print_options(step.type->about.options, step.options);
  if (step.is_optional) lines.emplace_back("optional: true");
  if (step.is_locked) lines.emplace_back("locked: true");
  if (!step.id.empty()) lines.insert(lines.begin(), "id: " + yaml_scalar(step.id));
  std::string text = indent + "- " + step.type->about.name;
  if (own_filters.empty())
    return text + (lines.empty() ? "\n" : fmt::format(": {{{}}}\n", fmt::join(lines, ", ")));
  text += ":\n";
  for (const std::string& line : lines) text += indent + "    " + line + '\n';
  return text + own_filters;
}

std::string filters_text(const std::vector<FilterStep>& filters, const std::string& indent) {
  std::string text = filters.empty() ? "" : indent + "filters:\n";
  for (const FilterStep& filter : filters) text += entry_text(filter, indent + "  ");
  return text;
}

std::string limits_text(const Limits& limits) {
  std::vector<std::string> changed;
  for (const auto member : Limits::all) {
    const Limit& limit = limits.*member;
    if (limit.most != (Limits{}.*member).most)
      changed.push_back(fmt::format("{}: {}", limit.name, limit.most));
  }
  return changed.empty() ? "" : fmt::format("limits: {{{}}}\n", fmt::join(changed, ", "));
}

}  // namespace

std::string yaml_scalar(std::string_view text) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || contains("_./-", {&c, 1}); };
  constexpr std::array<std::string_view, 9> words{"null", "true", "false", "yes", "no",
                                                  "on",   "off",  "y",     "n"};
  if (!text.empty() && (is_letter(text[0]) || text[0] == '/') && std::ranges::all_of(text, is_plain) &&
      std::ranges::count(words, to_lower(text)) == 0)
    return std::string(text);
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; };
  const char quote = std::any_of(text.begin(), text.end(), is_control) ? '"' : '\'';
  // Other bytes stay as they are: to YAML, an escape above \x7f is a character and not a byte.
  std::string quoted(1, quote);
  for (const char c : text) {
    if (is_control(c)) {
      quoted += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      quoted += c == quote || (quote == '"' && c == '\\') ? std::string{quote == '"' ? '\\' : c, c}
                                                          : std::string{c};
    }
  }
  return quoted + quote;
}

std::string pipeline_scalar(std::string_view text) {
  std::string escaped;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text.starts_with("${") && std::ranges::none_of(input_references, [&](std::string_view name) {
          return text.substr(2).starts_with(std::string(name) + '}');
        }))
      escaped += '$';
    escaped += text.front();
  }
  return yaml_scalar(escaped);
}

std::string print_value(const OptionSpec& spec, const std::string& value) {
  const bool is_text = spec.type != OptionType::flag && spec.type != OptionType::integer &&
                       spec.type != OptionType::number && spec.type != OptionType::share;
  return is_text ? pipeline_scalar(value) : value;
}

std::vector<std::string> print_options(const std::vector<OptionSpec>& specs, const Options& options,
                                       const ValuePrinter& print) {
  std::vector<std::string> lines;
  for (const OptionSpec& spec : specs) {
    if (!options.is_given(spec.name)) continue;
    std::vector<std::string> values;
    for (const std::string& value : options.list(spec.name)) values.push_back(print(spec, value));
    for (const Options& record : options.records(spec.name))
      values.push_back(fmt::format("{{{}}}", fmt::join(print_options(spec.fields, record, print), ", ")));
    const bool is_list = values.size() > 1 || spec.type == OptionType::records;
    lines.push_back(spec.name + ": " + (is_list ? fmt::format("[{}]", fmt::join(values, ", ")) : values[0]));
  }
  return lines;
}

std::string print_format(const Options& definition, const Registry& registry, const std::string& indent,
                         bool has_sample) {
  std::string text;
  for (const OptionSpec& spec :
       (definition.is_declared("row") ? registry.writer_language().about : registry.format_language().about)
           .options) {
    if (!definition.is_given(spec.name) || (!has_sample && !spec.shapes_result)) continue;
    const std::vector<std::string>& values = definition.list(spec.name);
    const bool is_text = spec.type != OptionType::flag && spec.type != OptionType::integer;
    text += indent + spec.name + ':';
    for (const std::string& value : values)
      text += (values.size() > 1 ? '\n' + indent + "  - " : " ") + (is_text ? yaml_scalar(value) : value);
    text += '\n';
  }
  return text;
}

std::string print_preamble(const Pipeline& pipeline, bool has_samples) {
  std::string text = "version: 1\n";
  if (!pipeline.plugins.empty()) text += fmt::format("plugins: [{}]\n", fmt::join(pipeline.plugins, ", "));
  if (!pipeline.formats.empty()) text += "formats:\n";
  for (const std::string& name : pipeline.formats) {
    const Registry& registry = *pipeline.own_registry;
    const ReaderType* const reader = registry.readers().find(name);
    const Options& definition = reader != nullptr && reader->about.plugin == name
                                    ? *reader->definition
                                    : *registry.writers().find(name)->definition;
    text += "  - " + print_format(definition, registry, "    ", has_samples).substr(4);
  }
  return text + limits_text(pipeline.limits);
}

std::string print_pipeline(const Pipeline& pipeline) {
  std::string text = print_preamble(pipeline, true) + "readers:\n";
  bool is_baseline = false;
  for (const ReaderStep& reader : pipeline.readers) {
    if (reader.is_baseline && !std::exchange(is_baseline, true)) text += "baseline:\n";
    text += entry_text(reader, "  ");
  }
  text += filters_text(pipeline.filters, "") + "writers:\n";
  for (const WriterStep& writer : pipeline.writers)
    text += entry_text(writer, "  ", filters_text(writer.filters, "      "));
  return text;
}

}  // namespace stackpipe
