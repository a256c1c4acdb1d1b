#include "library/registry.hpp"

#include "core/config/formats.hpp"
#include "core/partial/partial.hpp"
#include "filters/builtin.hpp"
#include "plugins/builtin/builtin.hpp"
#include "plugins/exec/exec.hpp"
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
  // DTrace's stacks can pass for perf's, and not the other way round.
  for (const auto declare :
       {partial::reader, cprofile_reader, callgrind_reader, pprof_reader, dtrace_reader, perf_reader,
        cpuprofile_reader, speedscope_reader, samples_reader, chrome_reader, jfr_reader, jstack_reader,
        goroutines_reader, bpftrace_reader, heapprofile_reader, firefox_reader})
    registry.add(declare());
  registry.set(declared::language());
  declared::add_shipped_formats(registry);
  add_public<builtin::add_calls_reader>(registry);
  for (const auto declare : {table_reader, folded_reader, regex_reader}) registry.add(declare());
  add_foreign_formats(registry);
  registry.add(reader_counters);
}

void add_filters(Registry& registry) {
  for (const auto declare :
       {min_count_filter, smooth_filter, min_samples_filter, min_duration_filter, focus_filter, ignore_filter,
        select_filter, time_range_filter, hide_filter, reroot_filter})
    registry.add(declare());
  add_public<builtin::add_max_depth>(registry);
  add_public<builtin::add_collapse_recursion>(registry);
  for (const auto declare : {rename_filter, demangle_filter, symbolize_filter, group_by_filter})
    registry.add(declare());
  add_presets(registry);
}

void add_writers(Registry& registry) {
  for (const auto declare : {chrome_writer, flamegraph_writer, folded_writer, html_writer, pprof_writer,
                             speedscope_writer, perfetto_writer})
    registry.add(declare());
  add_public<builtin::add_samples_writer>(registry);
  for (const auto declare : {top_writer, budget_writer}) registry.add(declare());
}

}  // namespace

Registry make_registry(const std::vector<std::string>& plugins, const std::vector<const sp_plugin*>& linked) {
  // The built-in names of the first release. This list never grows.
  Registry registry(
      {"auto",        "bpftrace",   "budget",     "calls",     "chrome",    "collapse_recursion",
       "collapsed",   "cpuprofile", "demangle",   "dtrace",    "exec",      "flamegraph",
       "focus",       "folded",     "goroutines", "group_by",  "hide",      "html",
       "ignore",      "jfr",        "jstack",     "max_depth", "min_count", "min_duration",
       "min_samples", "partial",    "perf",       "perfetto",  "pprof",     "regex",
       "rename",      "reroot",     "samples",    "select",    "smooth",    "speedscope",
       "table",       "time_range", "top",        "v8"});
  add_readers(registry);
  add_filters(registry);
  add_writers(registry);
  exec::add_components(registry);
  for (const sp_plugin* own : linked) native::add_plugin(own, "of this program", registry);
  for (const std::string& path : plugins)
    (native::is_yaml_file(path) ? load_formats : native::load_plugin)(path, registry);
  registry.add(auto_reader(registry));
  return registry;
}

}  // namespace stackpipe
