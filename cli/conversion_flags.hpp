#pragma once

#include "cli/run_flags.hpp"

namespace stackpipe::cli {

/// The flags of the commands that build their pipeline from the command line.
struct ConversionFlags : RunFlags {
  Conversion conversion;
  bool prints_pipeline = false;

  std::vector<Parameter> reading_parameters();
  Parameter metric_parameter();
  std::vector<Parameter> writing_parameters();

  [[nodiscard]] int convert() const;
};

inline constexpr const char* components_footer =
    "C is a component: NAME or NAME=YAML, such as min_count=3 or 'chrome={events: begin-end}'.";

}  // namespace stackpipe::cli
