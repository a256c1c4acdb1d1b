#pragma once

#include <set>

#include "pipeline/overrides.hpp"

namespace stackpipe {

/// One file or preset, as it was written.
struct Layer {
  std::string path;  ///< Empty if the layer is not a file.
  Tree tree;         ///< A map.
  bool is_preset = false;
  /// Made by a command. It borrows filters, so it may drop locked readers and writers.
  bool is_command = false;
};

/// A pipeline file with all that it extends.
struct Layers {
  std::vector<Layer> all;  ///< Each layer once, after those it extends. The last is the file itself.
  SourceTexts texts;
  Mistakes mistakes;  ///< Mistakes after which checking can go on. Others are thrown as a UsageError.
  std::set<std::string> environment{};  ///< The environment variables that `extends` used.
};

/// The keys that a pipeline file may have, with what each is for.
const std::vector<std::pair<std::string, std::string>>& top_level_keys();

/// Reads a file's text, under the limit on a pipeline's size. Throws a UsageError.
std::string read_pipeline_text(const std::string& path);

/// `path` may also be `-`, or a preset's name. It is the user's own choice, and so need not be in a confined
/// run's folders.
Layers load_layers(const std::string& path, const Overrides& overrides, const Registry& registry);

/// `origin` stands for the file in messages. What it extends is found from the working directory.
Layers parse_layers(std::string_view yaml, const std::string& origin, const Overrides& overrides,
                    const Registry& registry);

/// Merges layers into one map of `plugins`, `limits` and the four sections, with entries in their long form
/// and variables unexpanded. A gate that `writers:` replaced is kept and marked, so it can still be switched
/// off.
Tree merge_layers(const std::vector<Layer>& layers, const Registry& registry, Mistakes& mistakes);

/// Notes a mistake for each marked gate that is left. Call this after removing the disabled entries.
void refuse_dropped_gates(const Tree& pipeline, Mistakes& mistakes);

// Loads the formats that are declared in YAML: in a file of their own, or under a pipeline's `formats`.

/// Adds the formats of a pipeline and of all that it extends. Returns their names.
std::vector<std::string> add_formats(const std::vector<Layer>& layers, Registry& registry,
                                     Mistakes& mistakes);

/// Adds the format that a file declares, or those of a pipeline. Throws a UsageError with every mistake.
void load_formats(const std::string& path, Registry& registry);

}  // namespace stackpipe
