#include "cli/program.hpp"
#include "cli/run_flags.hpp"
#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"

namespace stackpipe::cli {

Command split_command() {
  struct Flags : RunFlags {
    std::string pipeline;
    std::uint64_t piece_size = 1 << 28;
  };
  const auto flags = std::make_shared<Flags>();
  const auto set_size = [&size = flags->piece_size](const std::string& text) {
    const auto quantity = parse_quantity(text);
    const auto unit = quantity ? bytes_in(quantity->unit.empty() ? "B" : quantity->unit) : std::nullopt;
    const std::int64_t bytes = quantity && unit ? scale_to_whole(quantity->number, *unit).value_or(0) : 0;
    if (bytes <= 0) throw UsageError("--piece-size must be a size such as 256MB, not " + in_quotes(text));
    size = static_cast<std::uint64_t>(bytes);
  };
  Command command{
      .name = "split",
      .summary = "List a run's reading as pieces for other machines, as stackpipe-dask does",
      .parameters = {required(single("PIPELINE", "", "A YAML file, or a preset", flags->pipeline)),
                     flags->inputs("Read these in place of the first reader's path"),
                     {"--piece-size", "SIZE",
                      "Larger files are cut into ranges, if their format allows (default: 256MB)", set_size},
                     flags->inputs_from_parameter(),
                     flags->baseline_parameter(),
                     flags->var_parameter(),
                     flags->set_parameter(),
                     flags->force_parameter(),
                     flags->allow_exec_parameter()},
      .run = [flags] {
        print(flags->tools().split(flags->pipeline, flags->piece_size));
        return done;
      }};
  return command.add(flags->permission_parameters()).add({flags->plugin_parameter()});
}

}  // namespace stackpipe::cli
