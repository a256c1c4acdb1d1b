#pragma once

#include <set>

#include "pipeline/overrides.hpp"

namespace stackpipe {

/// One file or preset, as it was written.
struct Layer {
  std::string path;  ///< Empty where it is no file.
  Tree tree;         ///< A map.
  bool is_preset = false;
  bool is_command = false;  ///< It borrows the filters of those before it, and so may drop their locked ends.
};

/// A pipeline file with all that it extends.
struct Layers {
  std::vector<Layer> all;  ///< Each once, after those that it extends. The last is the file itself.
  SourceTexts texts;
  Mistakes mistakes;  ///< Those that leave the rest worth checking. Others are thrown as a UsageError.
  std::set<std::string> environment{};  ///< The variables that `extends` used.
};

/// The keys that a pipeline file may have, with what each is for.
const std::vector<std::pair<std::string, std::string>>& top_level_keys();

/// A file's text, under the limit on a pipeline's size. Throws a UsageError.
std::string read_pipeline_text(const std::string& path);

/// `path` may also be `-`, or a preset's name. It is the user's own choice, and so need not be in a confined
/// run's folders.
Layers load_layers(const std::string& path, const Overrides& overrides, const Registry& registry);

/// `origin` stands for the file in messages. What it extends is found from the working directory.
Layers parse_layers(std::string_view yaml, const std::string& origin, const Overrides& overrides,
                    const Registry& registry);

}  // namespace stackpipe
