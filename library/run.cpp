#include "stackpipe/run.hpp"

#include <dlfcn.h>

#include "core/engine/run.hpp"
#include "core/text/escape.hpp"
#include "library/registry.hpp"
#include "plugins/native/loader.hpp"

namespace stackpipe {
namespace {

std::string library_path() {
  Dl_info info{};
  return ::dladdr(reinterpret_cast<void*>(&library_path), &info) != 0 ? info.dli_fname : "";
}

/// A mistyped path would otherwise read or write a real file.
void require_paths_in_use(const InProcess& own, const Pipeline& pipeline) {
  const auto require = [](const auto& steps, const std::string& path, const std::string& role) {
    const auto has_path = [&](const auto& step) {
      return !step.type->about.has_no_file && std::ranges::count(step.options.list("path"), path) > 0;
    };
    if (std::ranges::none_of(steps, has_path))
      throw UsageError(role + " has the path " + in_quotes(path) + ", which is to be in memory");
  };
  for (const auto& [path, bytes] : own.inputs) require(pipeline.readers, path, "no reader");
  for (const auto& [path, text] : own.outputs) require(pipeline.writers, path, "no writer");
}

template <typename Load>
RunResult run_loaded(const RunOptions& options, const InProcess& own, Load load) {
  try {
    Notes notes;
    const Registry registry = make_registry(
        native::find_plugins(native::PluginSearch::usual(options.plugins, library_path()), notes),
        own.plugins);
    Overrides overrides{options.inputs, options.settings, options.vars};
    for (const std::string& folder : own.confine) overrides.permissions.confine_to(folder);
    for (const std::string& path : own.allow_path) overrides.permissions.allow_path(path);
    for (const std::string& name : own.allow_env) overrides.permissions.allow_variable(name);
    const Pipeline pipeline = load(overrides, registry);
    require_paths_in_use(own, pipeline);
    RunSettings settings{.jobs = options.jobs,
                         .strict = options.strict,
                         .allows_exec = options.allow_exec,
                         .replaces_recordings = own.force,
                         .temp_dir = options.temp_dir,
                         .memory_inputs = own.inputs};
    std::map<std::string, std::string> outputs;
    for (const auto& [path, text] : own.outputs) settings.memory_outputs[path] = &outputs[path];
    Report report = run_pipeline(pipeline, settings, registry);
    for (const auto& [path, text] : own.outputs) *text = std::move(outputs[path]);
    for (const std::string& warning : notes.warnings) report.notes.warn(warning);
    return {report.totals[0].value.to_double(), report.skipped(), !report.notes.breaches.empty(),
            summarize(report, false), to_json(report)};
  } catch (const UsageError& error) {
    throw Error(error.what(), 2);
  } catch (const std::runtime_error& error) {
    throw Error(error.what(), 1);
  }
}

}  // namespace

RunResult run_file(const std::string& path, const RunOptions& options, const InProcess& own) {
  return run_loaded(options, own, [&](const Overrides& overrides, const Registry& registry) {
    return load_pipeline(path, overrides, registry);
  });
}

RunResult run_yaml(const std::string& pipeline, const RunOptions& options, const InProcess& own) {
  return run_loaded(options, own, [&](const Overrides& overrides, const Registry& registry) {
    return parse_pipeline(pipeline, "pipeline", overrides, registry);
  });
}

}  // namespace stackpipe
