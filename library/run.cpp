#include "stackpipe/run.hpp"

#include <dlfcn.h>

#include "core/engine/run.hpp"
#include "library/registry.hpp"
#include "plugins/native/loader.hpp"

namespace stackpipe {
namespace {

std::string library_path() {
  Dl_info info{};
  return ::dladdr(reinterpret_cast<void*>(&library_path), &info) != 0 ? info.dli_fname : "";
}

template <typename Load>
RunResult run_loaded(const RunOptions& options, Load load) {
  try {
    Notes notes;
    const Registry registry = make_registry(
        native::find_plugins(native::PluginSearch::usual(options.plugins, library_path()), notes));
    const RunSettings settings{.jobs = options.jobs,
                               .strict = options.strict,
                               .allows_exec = options.allow_exec,
                               .temp_dir = options.temp_dir};
    Report report = run_pipeline(load(Overrides{options.inputs, options.settings, options.vars}, registry),
                                 settings, registry);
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

RunResult run_file(const std::string& path, const RunOptions& options) {
  return run_loaded(options, [&](const Overrides& overrides, const Registry& registry) {
    return load_pipeline(path, overrides, registry);
  });
}

RunResult run_yaml(const std::string& pipeline, const RunOptions& options) {
  return run_loaded(options, [&](const Overrides& overrides, const Registry& registry) {
    return parse_pipeline(pipeline, "pipeline", overrides, registry);
  });
}

}  // namespace stackpipe
