#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "readers/builtin.hpp"

namespace stackpipe {
namespace {

bool offer_to_all(const RawInput& raw) {
  return std::ranges::any_of(raw.registry.readers(), [&](const ReaderType& reader) {
    return reader.sniff && reader.prepare_input &&
           reader.prepare_input({raw.input, raw.options, raw.registry, false});
  });
}

using FindCompanions = decltype(ReaderType::companions);

FindCompanions companions_for_any(const Registry& registry) {
  std::vector<FindCompanions> finders;
  for (const ReaderType& reader : registry.readers()) {
    if (reader.companions) finders.push_back(reader.companions);
  }
  return [finders](const std::string& path) {
    std::vector<std::string> found;
    for (const FindCompanions& find : finders) {
      if (found.empty()) found = find(path);
    }
    return found;
  };
}

void refuse_text_above_json(const OpenRequest& request) {
  const Lines& lines = request.head.lines();
  for (std::size_t i = 0; i < std::min<std::size_t>(lines.size(), 30); ++i) {
    const std::string_view line = trim_left(lines[i]);
    if (line != "{" && line != "[" && !line.starts_with("{\"") && !line.starts_with("[{")) continue;
    const std::string_view above = lines.text_of_first(i);
    if (above.find_first_not_of(" \t\r\n") == npos || above.find_first_of("{[") != npos) return;
    request.fail(fmt::format("JSON starts in line {}, and other text stands above it; remove that", i + 1));
  }
}

[[noreturn]] void refuse_undetected(const OpenRequest& request, const ReaderType* nearest) {
  refuse_text_above_json(request);
  std::string_view start = request.head.text();
  start.remove_prefix(std::min(start.size(), start.find_first_not_of(" \t\r\n")));
  const std::string_view line = trim(take_until(start, '\n'));
  const std::string first_line = "it starts " + in_quotes(line);
  if (nearest != nullptr) {
    request.fail(
        fmt::format("it is not clear that this is a profile; {0}. If it is what the reader {1} reads, use "
                    "--from {1}, or name that reader in the pipeline\n  {1}: {2}",
                    first_line, nearest->about.name, nearest->about.summary));
  }

  std::string advice;
  for (const ReaderType& type : request.registry.readers()) {
    if (type.definition && !type.about.plugin.empty())
      advice +=
          fmt::format(". The format {} has no detect{}", type.about.name, type.sniff ? " that matches" : "");
  }
  request.fail(
      fmt::format("this does not look like any format that 'stackpipe list' names; {}. To read it all the "
                  "same, name a reader with --from{}",
                  first_line, advice));
}

OpenedInput open_detected(const OpenRequest& request) {
  Match match = request.best_match;
  while (match.likeness < Likeness::possible && request.head.grow_if_json())
    match = request.registry.best_reader_for(request.head);
  const ReaderType* const reader = match.reader;
  if (match.likeness < Likeness::possible) refuse_undetected(request, reader);
  std::vector<std::string> unused;
  const Options options = request.options.adapted_to(reader->about.options, unused);
  for (const std::string& name : unused) {
    request.notes.warn(fmt::format("the option {} does not apply to {} input", name, reader->about.name));
  }
  if (reader->about.check) reader->about.check(options);
  return reader->open({request.name, request.head, options, request.symbols, request.notes, request.registry,
                       match, request.temp_dir, request.limits, request.seekable, request.needs, request.jobs,
                       request.shown_metrics, request.written_at, request.cache});
}

}  // namespace

ReaderType auto_reader(const Registry& registry) {
  std::vector<OptionSpec> options;
  for (const ReaderType& reader : registry.readers()) {
    if (!reader.sniff) continue;
    for (const OptionSpec& option : reader.about.options) {
      if (is_common_reader_option(option.name)) continue;
      const auto earlier = std::ranges::find(options, option.name, &OptionSpec::name);
      if (earlier == options.end()) {
        options.emplace_back(option).is_required = false;
      } else if (earlier->expectation() != option.expectation()) {
        *earlier = {
            .name = option.name, .type = OptionType::texts, .help = "As the reader that is picked takes it."};
      } else if (earlier->default_value != option.default_value) {
        earlier->default_value.clear();
      }
    }
  }
  return {.about = {.name = "auto",
                    .summary = "Picks a reader for each input by its content, and passes options on to it",
                    .example = "auto: profiles/*.txt",
                    .options = options},
          .sniff = nullptr,
          .open = open_detected,
          .prepare_input = offer_to_all,
          .companions = companions_for_any(registry),
          .may_hold_baseline = true,
          .detects = true};
}

}  // namespace stackpipe
