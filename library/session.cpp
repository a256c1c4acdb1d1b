#include "library/session.hpp"

#include <dlfcn.h>
#include <link.h>

#include "library/registry.hpp"
#include "library/run/run.hpp"
#include "plugins/native/loader.hpp"

namespace stackpipe {
namespace {

/// The shared library or the program that holds this code. Installed plugins lie beside it.
std::string own_binary() {
  Dl_info info{};
  link_map* map = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&own_binary), &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  return map != nullptr && *map->l_name != '\0' ? map->l_name : "/proc/self/exe";
}

Registry registry_for(const RunOptions& options, const InProcess& own, Notes& notes) {
  const auto paths = native::find_plugins(native::PluginSearch::usual(options.plugins, own_binary()), notes);
  if (options.on_plugin_warning)
    std::ranges::for_each(std::exchange(notes.warnings, {}), options.on_plugin_warning);
  return make_registry(paths, own.plugins);
}

Overrides overrides_for(const RunOptions& options, const InProcess& own) {
  Overrides overrides{.inputs = options.inputs,
                      .settings = options.settings,
                      .vars = options.vars,
                      .baseline = options.baseline,
                      .outputs = options.outputs,
                      .input_lists = options.input_lists,
                      .compare = options.compare};
  for (const std::string& list : options.input_lists)
    std::ranges::move(read_input_list(list), std::back_inserter(overrides.inputs));
  Permissions& permissions = overrides.permissions;
  for (const std::string& folder : own.confine) permissions.confine_to(folder);
  for (const std::string& path : own.allow_path) permissions.allow_path(path);
  for (const std::string& name : own.allow_env) permissions.allow_variable(name);
  for (const std::string& pattern : options.symbol_path) permissions.add_symbol_path(pattern);
  if (options.debuginfod) permissions.allow_symbol_servers();
  return overrides;
}

RunSettings settings_for(const RunOptions& options, const InProcess& own) {
  if (options.checkpoint_every && options.checkpoint.empty())
    throw UsageError("--checkpoint-every requires --checkpoint");
  return {.jobs = options.jobs,
          .strict = options.strict,
          .allows_exec = options.allow_exec,
          .replaces_recordings = own.force,
          .temp_dir = options.temp_dir,
          .report_path = options.report,
          .partial_path = options.partial,
          .pieces_path = options.pieces,
          .keeps_all_labels = options.all_labels,
          .keeps_paths = options.keep_paths,
          .memory_inputs = own.inputs,
          .memory_outputs = own.outputs,
          .checkpoint_path = options.checkpoint,
          .checkpoint_interval = options.checkpoint_every.value_or(RunSettings{}.checkpoint_interval),
          .on_progress = watch_with(options.control)};
}

/// A mistyped path would otherwise read or write a real file.
void require_paths_in_use(const RunSettings& settings, const Pipeline& pipeline) {
  const auto require = [](const auto& steps, const std::string& path, const std::string& role) {
    const auto has_path = [&](const auto& step) {
      return !step.type->about.has_no_file && std::ranges::count(step.options.list("path"), path) > 0;
    };
    if (std::ranges::none_of(steps, has_path))
      throw UsageError(role + " has the path " + in_quotes(path) + ", which is to be in memory");
  };
  for (const auto& [path, bytes] : settings.memory_inputs) require(pipeline.readers, path, "no reader");
  for (const auto& [path, text] : settings.memory_outputs) require(pipeline.writers, path, "no writer");
}

}  // namespace

Session::Session(const RunOptions& options, const InProcess& own)
    : registry(registry_for(options, own, plugin_notes)),
      overrides(overrides_for(options, own)),
      settings(settings_for(options, own)),
      is_quiet_(options.quiet) {}

RunResult Session::run(const Pipeline& pipeline) const {
  require_paths_in_use(settings, pipeline);
  RunSettings own = settings;
  std::map<std::string, std::string> outputs;
  for (auto& [path, text] : own.memory_outputs) text = &outputs[path];
  Report report = run_pipeline(pipeline, own, registry);
  for (const auto& [path, text] : settings.memory_outputs) *text = std::move(outputs[path]);
  return result_of(std::move(report));
}

RunResult Session::result_of(Report report) const {
  report.notes.add_all(plugin_notes);
  return {report.totals[0].value.to_double(), report.skipped(), !report.notes.breaches.empty(),
          summarize(report, is_quiet_), to_json(report)};
}

std::function<void(const Progress&)> watch_with(const Control& control) {
  return [control](const Progress& progress) {
    if (control.on_progress) control.on_progress(progress);
    if (control.stop.stop_requested()) throw Interrupted();
  };
}

RunResult run_file(const std::string& path, const RunOptions& options, const InProcess& own) {
  return Tools(options, own).run(path);
}

RunResult run_yaml(const std::string& pipeline, const RunOptions& options, const InProcess& own) {
  return with_public_errors([&] {
    const Session session(options, own);
    return session.run(parse_pipeline(pipeline, "pipeline", session.overrides, session.registry));
  });
}

}  // namespace stackpipe
