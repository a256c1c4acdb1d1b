#pragma once

#include "core/component/registry.hpp"

namespace stackpipe::scaffold {

struct Project {
  std::string name;
  std::string kind = "reader";
  std::string
      program_folder{};  ///< Where CMake is told to look for stackpipe, if it is not in a usual place.
};

/// Writes a working plugin project into a new folder named after it, or a format into a single file. Returns
/// instructions for the next steps.
std::string write_project(const Project& project, const Registry& built_in);

}  // namespace stackpipe::scaffold
