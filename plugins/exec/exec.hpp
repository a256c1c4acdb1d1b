// Components that are programs in any language. They speak the JSON Lines of the format `samples`.
#pragma once

#include "core/component/registry.hpp"
#include "readers/shared/child.hpp"

namespace stackpipe::exec {

/// `registry` must have the reader and the writer `samples`.
void add_components(Registry& registry);

// For the components' own use.

About about(const std::string& summary, const std::string& example);
ChildSetup child_for(const Options& options);

/// The options of a component with nothing given.
inline Options defaults_of(const About& about) { return {about.options, "exec"}; }

ReaderType reader(const ReaderType& samples);
FilterType filter(const WriterType& samples_writer, const ReaderType& samples_reader);
WriterType writer(const WriterType& samples);

}  // namespace stackpipe::exec
