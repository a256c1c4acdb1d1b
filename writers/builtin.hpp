#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {

WriterType chrome_writer();
WriterType flamegraph_writer();
WriterType folded_writer();
WriterType html_writer();
WriterType perfetto_writer();
WriterType pprof_writer();
WriterType speedscope_writer();
WriterType top_writer();
WriterType budget_writer();

}  // namespace stackpipe
