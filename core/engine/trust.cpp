#include "core/engine/trust.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"

namespace stackpipe {

void refuse_programs(const Pipeline& pipeline, const RunSettings& settings) {
  const bool is_confined = pipeline.confinement.is_on();
  pipeline.for_each_step([&](const auto& step) {
    const About& about = step.type->about;
    if (!about.program || (settings.allows_exec && !is_confined)) return;
    step.options.reject(fmt::format("{} would run {}{}", about.name, in_quotes(about.program(step.options)),
                                    is_confined ? ", and --confine cannot hold a program to its folders"
                                                : "; if you trust this pipeline, add --allow-exec"));
  });
}

void confine_paths(const Pipeline& pipeline, const RunSettings& settings) {
  const Confinement& confinement = pipeline.confinement;
  pipeline.for_each_step([&]<typename Own>(const Own& step) {
    const auto is_stood_in_for = [&](const std::string& path) {
      if (std::is_same_v<Own, WriterStep>) return settings.memory_outputs.contains(path);
      return settings.memory_inputs.contains(path) || !settings.pieces_path.empty();
    };
    for (const OptionSpec& spec : step.type->about.options) {
      if (!spec.is_path() || !step.options.is_given(spec.name)) continue;
      for (const std::string& path : step.options.list(spec.name)) {
        if (spec.name != "path" || !is_stood_in_for(path))
          confinement.require(path, step.options.place_of(spec.name));
      }
    }
  });
  const std::string spool = settings.checkpoint_path.empty() ? "" : settings.checkpoint_spool_path();
  for (const auto& [flag, path] : {std::pair("--report", settings.report_path),
                                   {"--partial", settings.partial_path},
                                   {"--checkpoint", settings.checkpoint_path},
                                   {"--checkpoint", spool},
                                   {"--temp-dir", settings.temp_dir}}) {
    if (!path.empty()) confinement.require(path, flag);
  }
}

void confine_inputs(const Pipeline& pipeline, const std::vector<PlannedInput>& inputs) {
  if (!pipeline.confinement.is_on()) return;
  for (const PlannedInput& input : inputs) {
    if (input.bytes) continue;
    const ReaderStep& reader = pipeline.readers[input.reader];
    pipeline.confinement.require(input.path, reader.options.place_of("path"));
    if (!reader.type->companions) continue;
    for (const std::string& path : reader.type->companions(input.path))
      pipeline.confinement.require(path, reader.options.place_of("path"));
  }
}

void warn_of_replaced_files(const Pipeline& pipeline, const RunSettings& settings, Notes& notes) {
  if (pipeline.confinement.is_on() || pipeline.files.empty() || !settings.partial_path.empty()) return;
  for (const WriterStep& writer : pipeline.writers) {
    const std::string& path = writer.options.text("path");
    const std::string& place = writer.options.place_of("path");
    if (position_of(place).line == 0 || settings.memory_outputs.contains(path) ||
        !replaces_file_elsewhere(path))
      continue;
    notes.warn(fmt::format(
        "{} replaced {}, which is outside the working directory; --confine says where a pipeline may write",
        place, printable(path)));
  }
}

}  // namespace stackpipe
