#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {

ReaderType bpftrace_reader();
ReaderType calls_reader();
ReaderType cpuprofile_reader();
ReaderType dtrace_reader();
ReaderType goroutines_reader();
ReaderType jfr_reader();
ReaderType jstack_reader();
ReaderType speedscope_reader();
ReaderType chrome_reader();
ReaderType folded_reader();
ReaderType perf_reader();
ReaderType pprof_reader();
ReaderType regex_reader();
ReaderType samples_reader();
ReaderType table_reader();

/// Takes the options of the readers that `registry` has by now.
ReaderType auto_reader(const Registry& registry);

void add_foreign_formats(Registry& registry);

/// All but `auto`, which is added after the last of the others.
inline void add_builtin_readers(Registry& registry) {
  registry.add(pprof_reader());
  // DTrace's stacks can pass for perf's, and not the other way round.
  registry.add(dtrace_reader());
  registry.add(perf_reader());
  registry.add(cpuprofile_reader());
  registry.add(speedscope_reader());
  registry.add(samples_reader());
  registry.add(chrome_reader());
  registry.add(jfr_reader());
  registry.add(jstack_reader());
  registry.add(goroutines_reader());
  registry.add(bpftrace_reader());
  registry.add(calls_reader());
  registry.add(table_reader());
  registry.add(folded_reader());
  registry.add(regex_reader());
  add_foreign_formats(registry);
}

}  // namespace stackpipe
