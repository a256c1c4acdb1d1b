#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {

WriterType chrome_writer();
WriterType flamegraph_writer();
WriterType folded_writer();
WriterType html_writer();
WriterType perfetto_writer();
WriterType pprof_writer();
WriterType samples_writer();
WriterType speedscope_writer();
WriterType top_writer();
WriterType budget_writer();

inline void add_builtin_writers(Registry& registry) {
  registry.add(chrome_writer());
  registry.add(flamegraph_writer());
  registry.add(folded_writer());
  registry.add(html_writer());
  registry.add(pprof_writer());
  registry.add(speedscope_writer());
  registry.add(perfetto_writer());
  registry.add(samples_writer());
  registry.add(top_writer());
  registry.add(budget_writer());
}

}  // namespace stackpipe
