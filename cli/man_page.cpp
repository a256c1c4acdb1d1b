#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <stackpipe/tools.hpp>
#include <utility>

#include "cli/command.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::cli {
namespace {

std::string roff(std::string_view text) {
  const std::string escaped = replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
  return "\\&" + replaced(escaped, "\n", "\n\\&");
}

std::string item(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
}

std::string describe(const Command& command, const std::string& path) {
  std::string usage = path;
  std::string items;
  for (const Parameter& parameter : command.parameters) {
    const std::string name =
        parameter.names + (parameter.is_repeated && parameter.is_positional() ? "..." : "");
    if (parameter.is_positional()) usage += parameter.is_required ? ' ' + name : " [" + name + ']';
    items += item(name + ' ' + parameter.value, parameter.help);
  }
  std::string text =
      command.run ? fmt::format(".SS {}\n{}.\n{}", roff(usage), roff(command.summary), items) : "";
  if (command.run && !command.footer.empty()) text += ".PP\n" + roff(command.footer) + '\n';
  for (const Command& subcommand : command.subcommands)
    text += describe(subcommand, path + ' ' + subcommand.name);
  return text;
}

std::string list_components() {
  std::string text;
  std::string kind;
  for (const ComponentSummary& component : built_in_components()) {
    if (std::exchange(kind, component.kind) != component.kind)
      text += ".SH " + boost::to_upper_copy(kind) + "S\n";
    text += item(component.name, component.summary);
  }
  return text;
}

}  // namespace

std::string man_page(const Command& program) {
  return fmt::format(
             ".TH STACKPIPE 1 \"\" \"stackpipe {}\"\n.SH NAME\nstackpipe \\- convert profiles\n"
             ".SH SYNOPSIS\n.B stackpipe\nCOMMAND [ARGUMENT...]\n.SH DESCRIPTION\n{}\n.PP\n.EX\n{}\n.EE\n.SH "
             "COMMANDS\n",
             version(), roff(program.summary), roff(program.footer)) +
         describe(program, program.name) + list_components() + ".SH ENVIRONMENT\n" +
         item("STACKPIPE_PLUGIN_PATH", "Folders of plugins: absolute paths with colons between them.") +
         item("TMPDIR", "Where samples are spooled.") +
         ".SH SEE ALSO\nThe manual, in share/doc/stackpipe under the folder that stackpipe is installed "
         "in.\n";
}

}  // namespace stackpipe::cli
