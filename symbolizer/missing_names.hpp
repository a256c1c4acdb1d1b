#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace stackpipe {

/// The frames of one module that got no name.
struct MissingNames {
  std::string module;
  std::uint64_t frames = 0;
  std::string advice;
};

/// The share of `all_frames` that has no name, with the modules that lack most. Empty if all have one. `noun`
/// says what was counted.
std::string describe_missing_names(std::vector<MissingNames> modules, std::uint64_t all_frames,
                                   std::string_view noun);

}  // namespace stackpipe
