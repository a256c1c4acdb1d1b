#pragma once

#include "core/component/registry.hpp"

namespace stackpipe::scaffold {

struct Project {
  std::string name;
  std::string kind = "reader";
  std::string
      program_folder{};  ///< Where CMake is told to look for stackpipe, if it is not in a usual place.
};

/// Writes a project that builds and passes its tests into a new folder of its name, or a format into a file.
/// Returns what to do next.
std::string write_project(const Project& project, const Registry& built_in);

}  // namespace stackpipe::scaffold
