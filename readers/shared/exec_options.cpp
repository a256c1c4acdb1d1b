#include "readers/shared/exec_options.hpp"

#include <fmt/format.h>

#include "core/text/units.hpp"

namespace stackpipe::exec {

About about(const std::string& summary, const std::string& example) {
  return {.name = "exec",
          .summary = summary,
          .example = example,
          .options = {{.name = "command",
                       .type = OptionType::texts,
                       .help = "What to run, given --allow-exec. No shell sees it.",
                       .accepts = [](std::string_view text) { return text.find('\0') == npos; },
                       .form = "a list of a program and its arguments",
                       .is_required = true},
                      {.name = "timeout",
                       .default_value = "60s",
                       .help = "How long the program may leave its input unread while it writes nothing.",
                       .accepts =
                           [](std::string_view text) { return text == "none" || parse_duration(text) > 0; },
                       .form = "a duration such as 60s, or none",
                       .shapes_result = false}},
          .program = [](const Options& options) {
            return fmt::format("{}", fmt::join(options.list("command"), " "));
          }};
}

ChildSetup child_for(const Options& options) {
  ChildSetup setup{.command = options.list("command")};
  if (const auto stall_timeout = parse_duration(options.text("timeout")))
    setup.stall_timeout = std::chrono::nanoseconds(*stall_timeout);
  if (contains(setup.command.front(), " "))
    setup.advice_if_missing = "command is a list, such as [python3, script.py], and no shell splits it";
  return setup;
}

}  // namespace stackpipe::exec
