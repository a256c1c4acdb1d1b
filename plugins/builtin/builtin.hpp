// Built-in components that are written as any plugin's are. They are compiled without the private headers.
#pragma once

#include <stackpipe/plugin.hpp>

namespace stackpipe::builtin {

void add_calls_reader(plugin::LinkedPlugin& components);
void add_max_depth(plugin::LinkedPlugin& components);
void add_collapse_recursion(plugin::LinkedPlugin& components);
void add_samples_writer(plugin::LinkedPlugin& components);

}  // namespace stackpipe::builtin
