#include "library/registry.hpp"

#include <stackpipe/plugin.hpp>

#include "filters/builtin.hpp"
#include "pipeline/layers.hpp"
#include "plugins/native/loader.hpp"
#include "readers/builtin.hpp"
#include "readers/declared/declared.hpp"
#include "readers/shared/counters.hpp"
#include "writers/builtin.hpp"

namespace stackpipe {

namespace {

/// Adds a built-in component that is written on the public interface.
template <void (*Declare)(plugin::LinkedPlugin&)>
void add_public(Registry& registry) {
  static plugin::LinkedPlugin holder("builtin");
  static const sp_component* const component = (Declare(holder), holder.get()->components);
  native::add_component(*component, "", registry);
}

/// Of two readers that match an input equally well, `auto` picks the first.
void add_readers(Registry& registry) {
  registry.add(partial_reader(sample_partial_result()));
  // DTrace comes before perf, because perf's detection also accepts DTrace's stacks.
  for (const auto declare : {cprofile_reader, callgrind_reader, pprof_reader, dtrace_reader, perf_reader,
                             cpuprofile_reader, speedscope_reader, samples_reader, chrome_reader, jfr_reader,
                             jstack_reader, goroutines_reader, bpftrace_reader, heapprofile_reader,
                             otlp_reader, safari_reader, xctrace_reader, vtune_reader, visual_studio_reader})
    registry.add(declare());
  for (const auto add : {add_firefox_readers, add_memory_readers, add_runtime_readers}) add(registry);
  registry.set(declared::language());
  declared::add_shipped_formats(registry);
  add_public<add_calls_reader>(registry);
  for (const auto declare : {table_reader, folded_reader, regex_reader}) registry.add(declare());
  add_foreign_formats(registry);
  registry.add(reader_counters);
}

void add_filters(Registry& registry) {
  for (const auto declare :
       {min_count_filter, smooth_filter, min_samples_filter, min_duration_filter, focus_filter, ignore_filter,
        select_filter, time_range_filter, hide_filter, reroot_filter})
    registry.add(declare());
  add_public<add_max_depth>(registry);
  add_public<add_collapse_recursion>(registry);
  for (const auto declare : {rename_filter, demangle_filter, symbolize_filter, group_by_filter})
    registry.add(declare());
  add_presets(registry);
}

void add_writers(Registry& registry) {
  for (const auto declare : {chrome_writer, flamegraph_writer, folded_writer, html_writer, pprof_writer,
                             speedscope_writer, perfetto_writer, firefox_writer})
    registry.add(declare());
  add_public<add_samples_writer>(registry);
  for (const auto declare :
       {top_writer, budget_writer, table_writer, sqlite_writer, otlp_writer, template_writer, partial_writer})
    registry.add(declare());
  registry.set(template_language());
}

}  // namespace

Registry make_registry(const std::vector<std::string>& plugins, const std::vector<const sp_plugin*>& linked) {
  Registry registry;
  add_readers(registry);
  add_filters(registry);
  add_writers(registry);
  const ReaderType& samples_reader = *registry.readers().find("samples");
  const WriterType& samples_writer = *registry.writers().find("samples");
  registry.add(exec_reader(samples_reader));
  registry.add(exec_filter(samples_writer, samples_reader));
  registry.add(exec_writer(samples_writer));
  for (const sp_plugin* own : linked) native::add_plugin(own, "of this program", registry);
  for (const std::string& path : plugins)
    (native::is_yaml_file(path) ? load_formats : native::load_plugin)(path, registry);
  registry.add(auto_reader(registry));
  return registry;
}

}  // namespace stackpipe
