// What the reader, the filter and the writer `exec` share. Each runs a program that speaks the format
// `samples`.
#pragma once

#include "core/component/registry.hpp"
#include "readers/shared/child.hpp"

namespace stackpipe::exec {

About about(const std::string& summary, const std::string& example);
ChildSetup child_for(const Options& options);

/// Returns a component's options with all their default values.
inline Options defaults_of(const About& about) { return {about.options, "exec"}; }

}  // namespace stackpipe::exec
