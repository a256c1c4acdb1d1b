#include <unistd.h>

#include <filesystem>
#include <stackpipe/tools.hpp>

#include "core/component/version.hpp"
#include "core/io/input.hpp"
#include "library/conformance/check.hpp"
#include "library/plan/plan.hpp"
#include "library/plan/trust.hpp"
#include "library/registry.hpp"
#include "library/session.hpp"
#include "library/testing/pipeline_tests.hpp"
#include "library/tools/texts.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/printing.hpp"
#include "plugins/scaffold/scaffold.hpp"
#include "readers/declared/declared.hpp"

namespace stackpipe {
namespace {

Tools::Checked check_pipeline_file(const std::string& path, Overrides overrides, const Registry& registry) {
  overrides.leaves_input_open = true;
  Layers layers = load_layers(path, overrides, registry);
  check_tests(layers.all.back(), layers.mistakes);
  const Pipeline pipeline = resolve_pipeline(layers, overrides, registry);
  layers.mistakes.attempt([&] {
    check_paths(pipeline, {});
    refuse_programs(pipeline, {.allows_exec = true});
    check_without_input(pipeline);
  });
  layers.mistakes.throw_if_any(layers.texts);
  std::string reach = describe_reach(pipeline);
  for (const PipelineTest& test : prepare_tests(layers, overrides, "", registry)) {
    if (!test.expect_file.empty())
      reach += "  updates " + printable(test.expect_file) + ", under test --update\n";
  }
  return {hash_of(pipeline, registry), reach, print_pipeline(pipeline), pipeline.warnings};
}

const ReaderType& format_called(const std::string& target, const Registry& registry) {
  std::vector<const ReaderType*> found;
  std::vector<std::string> names;
  for (const ReaderType& type : registry.readers()) {
    if (!type.definition) continue;
    names.push_back(type.about.name);
    const LoadedPlugin* const plugin = registry.plugin(type.about.plugin);
    if (type.about.name == target || (plugin != nullptr && plugin->path == target)) found.push_back(&type);
  }
  if (found.size() > 1)
    throw UsageError(printable(target) + " has several formats; give it with --plugin, and name one");
  if (found.empty())
    throw UsageError("there is no declared format " + in_quotes(target) + "; " + suggest(target, names));
  return *found[0];
}

}  // namespace

std::string version() { return std::string(program_version()); }

Tools::Tools(const RunOptions& options, const InProcess& own)
    : session_(with_public_errors([&] { return std::make_shared<const Session>(options, own); })) {}

RunResult Tools::run(const std::string& pipeline) const {
  return with_public_errors(
      [&] { return session_->run(load_pipeline(pipeline, session_->overrides, session_->registry)); });
}

RunResult Tools::convert(const Conversion& conversion) const {
  return with_public_errors([&] {
    const Pipeline pipeline = conversion_pipeline(conversion, session_->overrides, session_->registry);
    const ReaderStep& reader = pipeline.readers[0];
    const bool has_input = reader.options.is_given("path") || reader.needs_no_input() ||
                           !session_->settings.memory_inputs.empty();
    if (!has_input && ::isatty(STDIN_FILENO) != 0)
      throw UsageError("give a file to convert, or pipe one in; to type one, give - as the file");
    return session_->run(pipeline);
  });
}

void Tools::run_each(const std::string& pipeline, const std::function<void(const Outcome&)>& tell) const {
  with_public_errors([&] { run_for_each_input(pipeline, *session_, tell); });
}

std::string Tools::pipeline_for(const Conversion& conversion) const {
  return with_public_errors([&] {
    return print_pipeline(conversion_pipeline(conversion, session_->overrides, session_->registry));
  });
}

Tools::Checked Tools::check(const std::string& pipeline) const {
  return with_public_errors(
      [&] { return check_pipeline_file(pipeline, session_->overrides, session_->registry); });
}

Tools::Tested Tools::test(const std::string& pipeline, bool update) const {
  return with_public_errors([&] { return test_pipeline_file(pipeline, update, *session_); });
}

Tools::Tested Tools::test_components(const std::vector<std::string>& targets,
                                     const std::string& input) const {
  return with_public_errors([&] {
    const check::Setup setup{input, session_->settings};
    const std::vector<check::Subject> subjects = check::subjects_named(targets, setup, session_->registry);
    const check::Verdict verdict = check::check_all(subjects, setup, session_->registry);
    return Tested{verdict.text, subjects.size(), verdict.failures};
  });
}

std::string Tools::split(const std::string& pipeline, std::uint64_t piece_size) const {
  const Session& session = *session_;
  return with_public_errors([&] {
    return split_into_pieces(load_pipeline(pipeline, session.overrides, session.registry), session.settings,
                             session.registry, piece_size);
  });
}

void Tools::init(const std::string& input, const std::string& output) const {
  with_public_errors([&] {
    if (std::error_code ignored; std::filesystem::is_regular_file(output, ignored))
      throw UsageError(printable(output) + " is there already");
    write_whole_file(output, starter_pipeline(input, session_->registry));
  });
}

void Tools::trace_format(const std::string& format, const std::string& input) const {
  with_public_errors([&] {
    const ReaderType& type = format_called(format, session_->registry);
    Input lines(input, "", input.empty() ? std::optional<std::string_view>(type.sample) : std::nullopt);
    Output out("-");
    declared::trace_lines(*type.definition, lines.text(), [&](std::string_view text) { out << text; });
    out.finish();
  });
}

std::string Tools::list() const { return list_components(session_->registry); }
std::string Tools::reference() const { return component_reference(session_->registry); }
std::string Tools::schema() const { return pipeline_schema(session_->registry); }

std::string Tools::explain(const std::string& name) const {
  return with_public_errors([&] { return explain_component(session_->registry, name); });
}

std::vector<ComponentSummary> built_in_components() {
  std::vector<ComponentSummary> components;
  make_registry().for_each_component([&](const char* kind, const About& about) {
    components.push_back({kind, about.name, about.summary});
  });
  return components;
}

bool names_plugin_file(const std::string& target) { return check::names_file(target); }

std::string new_plugin(const std::string& name, const std::string& kind) {
  return with_public_errors([&] {
    return scaffold::write_project({name, kind, std::filesystem::canonical("/proc/self/exe").parent_path()},
                                   make_registry());
  });
}

}  // namespace stackpipe
