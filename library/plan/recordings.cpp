#include <fmt/core.h>

#include <filesystem>

#include "core/error.hpp"
#include "core/files/paths.hpp"
#include "core/files/provenance.hpp"
#include "core/io/input.hpp"
#include "core/text/escape.hpp"
#include "library/plan/trust.hpp"

namespace stackpipe {
namespace {

struct Finding {
  bool is_profile = false;
  Likeness to_own_output = Likeness::none;
};

/// Detects a file's format. This must run no program, so it skips the readers' `prepare_input`.
Finding look_at(const std::string& path, bool as_bytes, const Registry& registry) {
  Finding finding;
  try {
    Input input(path);
    if (as_bytes) input.keep_bytes();
    Head head(input.text());
    Match match = registry.best_reader_for(head);
    while (match.likeness < Likeness::possible && head.grow_if_json()) match = registry.best_reader_for(head);
    const ForeignFormat* const foreign = registry.foreign_format_of(head, true);
    finding.is_profile = match.likeness >= Likeness::possible || (foreign != nullptr && foreign->is_profile);
    if (match.likeness >= Likeness::possible && match.reader->is_own_output)
      finding.to_own_output = match.reader->is_own_output(head);
  } catch (const RunError&) {
    // What was detected before the error is still valid.
  }
  return finding;
}

/// Whether an input has the same folder and extension, as when a shell expands `-o *.txt`.
bool lies_among_its_like(const std::filesystem::path& path, std::span<const PlannedInput> inputs) {
  return std::ranges::any_of(inputs, [&](const PlannedInput& input) {
    const std::filesystem::path other(input.path);
    return other.extension() == path.extension() && other.parent_path() == path.parent_path();
  });
}

}  // namespace

void refuse_to_replace_recording(const std::string& path, const std::string& place,
                                 std::span<const PlannedInput> inputs, const Registry& registry) {
  if (file_fingerprint(path) == 0 || descriptor_named_by(path) || read_output_mark(path)) return;
  Finding finding = look_at(path, true, registry);
  if (!finding.is_profile) finding = look_at(path, false, registry);
  if (!finding.is_profile || finding.to_own_output == Likeness::certain) return;
  if (finding.to_own_output >= Likeness::possible &&
      !(can_be_marked(path) && lies_among_its_like(path, inputs)))
    return;
  throw PlacedError(place,
                    fmt::format("{} is a profile that stackpipe is not known to have written; to replace "
                                "it, add --force",
                                printable(path)));
}

}  // namespace stackpipe
