#include "library/plan/trust.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "library/plan/file_uses.hpp"

namespace stackpipe {
namespace {

template <typename Own>
void check_path(const Own& step, const std::string& option, const std::string& path,
                const RunSettings& settings) {
  constexpr bool is_reader = std::is_same_v<Own, ReaderStep>;
  const bool is_output = option == "path" && std::is_same_v<Own, WriterStep>;
  const bool is_input = option == "path" && is_reader;
  const bool has_pieces = !settings.pieces_path.empty();
  if (is_output && settings.memory_outputs.contains(path)) return;
  if (is_input && (has_pieces || settings.memory_inputs.contains(path))) return;
  const Permissions& permissions = step.options.permissions();
  const std::string& place = step.options.place_of(option);
  permissions.require(path, place);
  // With pieces, `split` has already checked the readers' paths.
  const bool is_exempt = is_reader && has_pieces;
  const std::string& folder = step.options.file_folder_of(option);
  if (folder.empty() || is_input || is_exempt) return;
  is_output ? permissions.require_pipeline_write(path, place)
            : permissions.require_pipeline_read(path, folder, place);
}

}  // namespace

void refuse_programs(const Pipeline& pipeline, const RunSettings& settings) {
  const bool is_confined = pipeline.permissions.is_confined();
  pipeline.for_each_step([&](const auto& step) {
    const About& about = step.type->about;
    if (!about.program || (settings.allows_exec && !is_confined)) return;
    step.options.reject(fmt::format("{} would run {}{}", about.name, in_quotes(about.program(step.options)),
                                    is_confined ? ", and --confine cannot hold a program to its folders"
                                                : "; if you trust this pipeline, add --allow-exec"));
  });
}

void check_paths(const Pipeline& pipeline, const RunSettings& settings) {
  const Permissions& permissions = pipeline.permissions;
  pipeline.for_each_step([&](const auto& step) {
    for (const OptionSpec& spec : step.type->about.options) {
      if (!spec.is_path() || !step.options.is_given(spec.name)) continue;
      for (const std::string& path : step.options.list(spec.name))
        check_path(step, spec.name, path, settings);
    }
  });
  for (const WrittenFile& file : files_written(pipeline, settings))
    permissions.require(file.path, file.place);
  if (!settings.temp_dir.empty()) permissions.require(settings.temp_dir, "--temp-dir");
}

void check_inputs(const Pipeline& pipeline, std::vector<PlannedInput>& inputs) {
  const Permissions& permissions = pipeline.permissions;
  for (PlannedInput& input : inputs) {
    if (input.bytes) continue;
    const ReaderStep& reader = pipeline.readers[input.reader];
    const std::string& folder = reader.options.file_folder_of("path");
    // A program that the user allows can read any file by itself.
    if (!folder.empty() && !input.is_piece && !reader.type->about.program)
      input.must_be_profile = !permissions.lets_pipeline_read(input.path, folder);
    if (!permissions.is_confined()) continue;
    permissions.require(input.path, reader.options.place_of("path"));
    if (!reader.type->companions) continue;
    for (const std::string& path : reader.type->companions(input.path))
      permissions.require(path, reader.options.place_of("path"));
  }
}

void require_profile(const PlannedInput& input, Head& head, const ReaderStep& reader,
                     const Registry& registry) {
  const auto is_detected = [&] {
    return std::ranges::any_of(registry.readers(), [&](const ReaderType& type) {
      return type.about.plugin.empty() && type.sniff && type.sniff(head) >= Likeness::possible;
    });
  };
  while (!is_detected()) {
    if (head.grow_if_json()) continue;
    reader.options.reject(
        fmt::format("a pipeline may not read {}, which is not detected as a profile and is hidden, "
                    "or outside the working directory and the pipeline's folder; {}",
                    printable(input.path), advice_to_allow(input.path)),
        "path");
  }
}

}  // namespace stackpipe
