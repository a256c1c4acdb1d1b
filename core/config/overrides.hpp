#pragma once

#include "core/config/entries.hpp"

namespace stackpipe {

/// Applies each `--set PATH=VALUE`. Values may use variables if `home`, which is their ${here}, is not empty.
void apply_settings(Tree& pipeline, const std::vector<std::string>& settings, const std::string& home,
                    const Registry& registry, Mistakes& mistakes);

/// Puts `inputs`, if there are any, in place of the first reader's path.
void apply_inputs(Tree& pipeline, const std::vector<std::string>& inputs, const Registry& registry,
                  Mistakes& mistakes);

}  // namespace stackpipe
