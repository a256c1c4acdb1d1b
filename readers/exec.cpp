#include "readers/builtin.hpp"
#include "readers/shared/child.hpp"
#include "readers/shared/exec_options.hpp"

stackpipe::ReaderType stackpipe::exec_reader(const ReaderType& samples) {
  About about = exec::about("Runs a program that gets the input and writes samples as JSON Lines",
                            "exec: {path: app.log, command: [python3, examples/exec/read_gdb.py]}");
  for (const OptionSpec& option : samples.about.options) {
    if (!is_common_reader_option(option.name)) about.options.push_back(option);
  }
  return {.about = about,
          .sniff = nullptr,
          .open = samples.open,
          .prepare_input =
              [](const RawInput& raw) {
                ChildSetup setup = exec::child_for(raw.options);
                setup.is_fed = raw.options.is_given("path");
                pipe_through(raw.input, setup);
                return true;
              },
          .has_custom_format = true};
}
