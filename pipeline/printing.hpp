#pragma once

#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// A text as one YAML scalar on one line, in quotes where it needs them.
std::string yaml_scalar(std::string_view text);

/// The same for a value of a pipeline, in which `${` would start a variable.
std::string pipeline_scalar(std::string_view text);

/// A format's keys, one a line after `indent`.
std::string print_format(const Options& definition, const Registry& registry, const std::string& indent,
                         bool has_sample);

/// One file that extends nothing and runs to the same result.
std::string print_pipeline(const Pipeline& pipeline);

}  // namespace stackpipe
