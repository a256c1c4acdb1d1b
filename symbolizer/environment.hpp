#pragma once

#include <cstdlib>
#include <string>

namespace stackpipe {

/// Returns an empty text if the variable is not set.
inline std::string environment_value(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets variables.
  return value != nullptr ? value : "";
}

}  // namespace stackpipe
