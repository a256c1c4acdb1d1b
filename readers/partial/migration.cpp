#include <set>

#include "core/text/hash.hpp"
#include "core/text/strings.hpp"
#include "readers/partial/report_codec.hpp"

namespace stackpipe {

void migrate_to_version3(std::vector<Source>& sources, Report& report) {
  // If each input has a source of its name, each is a run. Otherwise each side of a comparison is one run.
  std::set<std::string_view> names;
  for (const Source& source : sources) names.insert(source.name);
  const bool are_apart = std::ranges::all_of(
      report.inputs, [&](const Report::Input& input) { return names.contains(input.name); });
  const auto run_of = [&](const auto& part) {
    return (are_apart ? hash_text(part.name) : 0) + (part.is_baseline ? 1 : 0);
  };
  for (Source& source : sources) source.run = run_of(source);

  // Older versions recorded a cut-off input only as a warning.
  for (Report::Input& input : report.inputs) {
    input.run = run_of(input);
    input.is_cut = std::ranges::any_of(report.notes.warnings, [&](std::string_view warning) {
      return consume_prefix(warning, input.name) && warning.starts_with(" is cut off");
    });
  }
}

}  // namespace stackpipe
