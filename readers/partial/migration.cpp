#include "readers/partial/migration.hpp"

#include <set>

#include "core/text/hash.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {

void migrate_to_version3(std::vector<Source>& sources, Report& report) {
  // Inputs were kept apart if each has a source of its name. Otherwise each side is one run.
  std::set<std::string_view> names;
  for (const Source& source : sources) names.insert(source.name);
  const bool are_apart = std::ranges::all_of(
      report.inputs, [&](const Report::Input& input) { return names.contains(input.name); });
  const auto run_of = [&](const auto& part) {
    return (are_apart ? hash_text(part.name) : 0) + (part.is_baseline ? 1 : 0);
  };
  for (Source& source : sources) source.run = run_of(source);

  // A cut was recorded only as a warning.
  for (Report::Input& input : report.inputs) {
    input.run = run_of(input);
    input.is_cut = std::ranges::any_of(report.notes.warnings, [&](std::string_view warning) {
      return consume_prefix(warning, input.name) && warning.starts_with(" is cut off");
    });
  }
}

}  // namespace stackpipe
