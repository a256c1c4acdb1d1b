#pragma once

#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// Formats a text as one YAML scalar on one line, in quotes where it needs them.
std::string yaml_scalar(std::string_view text);

/// Like `yaml_scalar`, but also escapes `${`, which would start a variable in a pipeline.
std::string pipeline_scalar(std::string_view text);

/// Prints a declared format's keys, one a line after `indent`.
std::string print_format(const Options& definition, const Registry& registry, const std::string& indent,
                         bool has_sample);

/// Prints the pipeline as a single file that extends nothing and gives the same result.
std::string print_pipeline(const Pipeline& pipeline);

}  // namespace stackpipe
