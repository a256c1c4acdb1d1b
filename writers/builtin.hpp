#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {
namespace plugin {
class LinkedPlugin;
}

WriterType chrome_writer();
WriterType firefox_writer();
WriterType flamegraph_writer();
WriterType folded_writer();
WriterType html_writer();
WriterType perfetto_writer();
WriterType pprof_writer();
WriterType speedscope_writer();
WriterType top_writer();
WriterType budget_writer();
WriterType table_writer();
WriterType sqlite_writer();
WriterType otlp_writer();
WriterType template_writer();
WriterLanguage template_language();
WriterType partial_writer();
WriterType exec_writer(const WriterType& samples);

/// The example input with which the reader `partial` is explained and tested.
std::string sample_partial_result();

// The writer `samples` is built on the public plugin interface.
void add_samples_writer(plugin::LinkedPlugin& components);

/// Throws if the output is a terminal. Writers of binary formats call this.
inline void refuse_terminal(const WriterContext& context) {
  if (context.out.terminal_columns() > 0)
    context.options.reject("this format is binary, and would garble the terminal; give it a path");
}

}  // namespace stackpipe
