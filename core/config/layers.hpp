#pragma once

#include "core/component/registry.hpp"
#include "core/config/mistakes.hpp"
#include "core/config/tree.hpp"

namespace stackpipe {

/// One file or preset, as it was written.
struct Layer {
  std::string path;  ///< Empty where it is no file.
  Tree tree;         ///< A map.
  bool is_preset = false;
};

/// A pipeline file with all that it extends.
struct Layers {
  std::vector<Layer> all;  ///< Each once, after those that it extends. The last is the file itself.
  SourceTexts texts;
  Mistakes mistakes;  ///< Those that leave the rest worth checking. Others are thrown as a UsageError.
};

/// The keys that a pipeline file may have, with what each is for.
const std::vector<std::pair<std::string, std::string>>& top_level_keys();

/// `path` may also be `-`, or a preset's name. `vars` are those of `--var`.
Layers load_layers(const std::string& path, const std::vector<std::string>& vars, const Registry& registry);

/// `origin` stands for the file in messages. What it extends is found from the working directory.
Layers parse_layers(std::string_view yaml, const std::string& origin, const std::vector<std::string>& vars,
                    const Registry& registry);

}  // namespace stackpipe
