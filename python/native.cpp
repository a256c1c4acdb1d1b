// The module stackpipe._native. stackpipe/__init__.py gives it its Python manners.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <future>
#include <stackpipe/profile.hpp>

namespace {

namespace py = pybind11;
using stackpipe::Control;
using stackpipe::Profile;
using stackpipe::RunResult;
using Texts = std::vector<std::string>;

/// Runs a call on another thread and without the GIL. Python handles Ctrl-C only on its main thread, and only
/// when asked, so this one keeps asking.
template <typename Call>
auto interruptibly(Call call) {
  const std::stop_source stop;
  auto result = std::async(std::launch::async, call, Control{.stop = stop.get_token()});
  for (;;) {
    {
      const py::gil_scoped_release release;
      if (result.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready) return result.get();
    }
    if (PyErr_CheckSignals() == 0) continue;
    stop.request_stop();
    {
      const py::gil_scoped_release release;
      result.wait();
    }
    throw py::error_already_set();
  }
}

py::tuple result_tuple(const RunResult& result) {
  return py::make_tuple(result.samples, result.skipped_lines, result.is_over_budget, result.summary,
                        result.report_json);
}

void raise_as_python_error(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const stackpipe::Error& error) {
    const py::object type =
        py::module_::import("stackpipe").attr(error.exit_status() == 2 ? "UsageError" : "Error");
    PyErr_SetObject(type.ptr(), py::bytes(error.what()).attr("decode")("utf-8", "backslashreplace").ptr());
  }
}

Profile load(const Texts& paths, const std::string& reader, bool keep_times, const Texts& plugins,
             const Texts& settings, const Texts& symbol_path, bool debuginfod, unsigned jobs, bool strict,
             bool allow_exec) {
  return interruptibly([&](const Control& control) {
    return stackpipe::load(paths, {.reader = reader,
                                   .keep_times = keep_times,
                                   .control = control,
                                   .plugins = plugins,
                                   .settings = settings,
                                   .symbol_path = symbol_path,
                                   .debuginfod = debuginfod,
                                   .jobs = jobs,
                                   .strict = strict,
                                   .allow_exec = allow_exec});
  });
}

py::tuple run(const std::string& path, const Texts& inputs, const Texts& baseline, const Texts& settings,
              const Texts& vars, const Texts& plugins, const Texts& allow_path, const Texts& allow_env,
              unsigned jobs, bool strict, bool allow_exec) {
  return result_tuple(interruptibly([&](const Control& control) {
    return stackpipe::run_file(path,
                               {.inputs = inputs,
                                .settings = settings,
                                .vars = vars,
                                .plugins = plugins,
                                .jobs = jobs,
                                .strict = strict,
                                .allow_exec = allow_exec,
                                .control = control,
                                .baseline = baseline},
                               {.allow_env = allow_env, .allow_path = allow_path});
  }));
}

py::list metrics(const Profile& profile) {
  py::list tuples;
  for (const Profile::Metric& metric :
       interruptibly([&](const Control& control) { return profile.metrics(control); }))
    tuples.append(py::make_tuple(py::bytes(metric.name), py::bytes(metric.unit), metric.total,
                                 metric.baseline_total, metric.is_default));
  return tuples;
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  py::register_exception_translator(raise_as_python_error);
  module.def("load", load).def("run", run);
  py::class_<Profile>(module, "Profile")
      .def("filter", &Profile::filter, py::call_guard<py::gil_scoped_release>())
      .def("summary", &Profile::summary, py::call_guard<py::gil_scoped_release>())
      .def("metrics", metrics)
      .def("compared_with",
           [](const Profile& profile, const Profile& baseline) {
             return interruptibly(
                 [&](const Control& control) { return profile.compared_with(baseline, control); });
           })
      .def("render",
           [](const Profile& profile, const std::string& writer) {
             return py::bytes(
                 interruptibly([&](const Control& control) { return profile.render(writer, control); }));
           })
      .def("write",
           [](const Profile& profile, const std::string& path, const std::string& writer, bool force) {
             return result_tuple(interruptibly([&](const Control& control) {
               return profile.write(path, {writer, force, control});
             }));
           });
}
