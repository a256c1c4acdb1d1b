#include <fmt/core.h>

#include "core/component/version.hpp"
#include "core/files/paths.hpp"
#include "core/io/input.hpp"
#include "core/text/escape.hpp"
#include "core/text/pattern.hpp"
#include "library/plan/named_files.hpp"
#include "library/tools/texts.hpp"
#include "pipeline/printing.hpp"

namespace stackpipe {
namespace {

struct Findings {
  const ReaderType* reader = nullptr;
  const Preset* preset = nullptr;
  Contents contents{.format = "", .sources = {{}}};
};

Findings look_at(const std::string& given, const Registry& registry) {
  std::vector<std::string> passed_over;
  const std::string path = find_inputs(given, passed_over).front();
  const ReaderType& any = *registry.readers().find("auto");
  const Options options(any.about.options, path);
  Input input(path);
  any.prepare_input({input, options, registry, true});
  Head head(input.text());
  const Match match = registry.best_reader_for(head);
  Symbols symbols;
  Notes notes;
  Findings found{match.reader, nullptr,
                 open_input(any, {input.name(), head, options, symbols, notes, registry, match}).contents};
  for (const Preset& preset : registry.presets()) {
    if (found.preset == nullptr && !preset.detect_pattern.empty() &&
        Pattern(preset.detect_pattern).matches(head.text()))
      found.preset = &preset;
  }
  return found;
}

std::string writers_for(const Contents& contents) {
  std::string text = "writers:\n  - flamegraph:\n      path: out/flame.svg\n";
  if (contents.metrics.size() > 1) {
    std::vector<std::string> names;
    for (const Metric& metric : contents.metrics) names.push_back(printable(metric.name));
    text += fmt::format("      # metric: {}  # It has {}.\n", names[contents.default_metric],
                        list_in_words(names, "and"));
  }
  text +=
      "  - top: {limit: 10}  # Without a path, it prints.\n"
      "  # A gate for CI, with about five runs a side: stackpipe run FILE new/ --baseline old/\n"
      "  # - budget: {path: out/budget.txt, rules: [{each: true, increase: 10%}, {match: '.', increase: "
      "10%}]}\n";
  const Source& source = contents.sources[0];
  if (source.timing == Timing::none || !contents.order_doubt.empty() || !contents.count_doubt.empty())
    return text;
  text +=
      "  - chrome:  # A timeline, for Perfetto, Chrome DevTools or speedscope.\n      path: out/trace.json\n";
  return source.is_call_log
             ? text
             : text + "      filters: [smooth]  # It moves self time, so only the timeline gets it.\n";
}

}  // namespace

std::string starter_pipeline(const std::string& input, const Registry& registry) {
  const Findings found = input.empty() ? Findings{} : look_at(input, registry);
  std::string text = fmt::format(
      "# Run this with 'stackpipe run FILE [INPUT...]', and try it with 'stackpipe check FILE'.\n"
      "# 'stackpipe list' names all components, and 'stackpipe explain NAME' shows their options.\n"
      "version: 1\nrequires: {}\n",
      program_version());
  if (found.reader != nullptr && !found.reader->about.plugin.empty())
    text += "plugins: [" + found.reader->about.plugin + "]\n";
  text += found.preset != nullptr
              ? fmt::format("\n# {}.\nextends: {}\n", found.preset->summary, found.preset->name)
              : "\n# A preset for your language, or another file to build on:\n# extends: cpp\n";
  text += found.reader != nullptr
              ? fmt::format("\nreaders:\n  - {}: {}\n", found.reader->about.name, pipeline_scalar(input))
              : "\nreaders:\n  - auto  # It goes by content, and reads the INPUTs or else standard input.\n";
  text +=
      "\n# These apply in order, for every writer.\nfilters:\n  # - hide: '^log_'  # Its time goes to the "
      "caller.\n"
      "  # - focus: checkout  # Only the samples that have such a frame.\n\n";
  return text + writers_for(found.contents);
}

}  // namespace stackpipe
