#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {
namespace plugin {
class LinkedPlugin;
}

ReaderType bpftrace_reader();
ReaderType callgrind_reader();
ReaderType cprofile_reader();
ReaderType cpuprofile_reader();
ReaderType dtrace_reader();

ReaderType goroutines_reader();
ReaderType heapprofile_reader();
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
ReaderType otlp_reader();
ReaderType safari_reader();
ReaderType xctrace_reader();
ReaderType vtune_reader();
ReaderType visual_studio_reader();
ReaderType partial_reader(std::string sample);
ReaderType exec_reader(const ReaderType& samples);

// Each of these adds the readers of one folder, and the counters that only they use.
void add_firefox_readers(Registry& registry);
void add_memory_readers(Registry& registry);
void add_runtime_readers(Registry& registry);

// The calls reader is written against the public plugin interface.
void add_calls_reader(plugin::LinkedPlugin& components);

/// The `auto` reader accepts the options of every reader that is in `registry` at this point.
ReaderType auto_reader(const Registry& registry);

void add_foreign_formats(Registry& registry);

}  // namespace stackpipe
