#pragma once

#include "pipeline/pipeline.hpp"

namespace stackpipe {

/// Formats a text as one YAML scalar on one line, in quotes where it needs them.
std::string yaml_scalar(std::string_view text);

/// Like `yaml_scalar`, but also escapes `${`, which would start a variable in a pipeline.
std::string pipeline_scalar(std::string_view text);

std::string print_value(const OptionSpec& spec, const std::string& value);

using ValuePrinter = std::function<std::string(const OptionSpec&, const std::string& value)>;

/// Returns `name: value` for each option that was given.
std::vector<std::string> print_options(const std::vector<OptionSpec>& specs, const Options& options,
                                       const ValuePrinter& print = print_value);

/// Prints a declared format's keys, one a line after `indent`.
std::string print_format(const Options& definition, const Registry& registry, const std::string& indent,
                         bool has_sample);

/// Prints the keys that come before `readers`. `has_samples` says whether declared formats keep their sample
/// texts.
std::string print_preamble(const Pipeline& pipeline, bool has_samples);

/// Prints the pipeline as a single file that extends nothing and gives the same result.
std::string print_pipeline(const Pipeline& pipeline);

}  // namespace stackpipe
