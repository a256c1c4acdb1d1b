#include <unistd.h>

#include "cli/commands.hpp"

namespace stackpipe::cli {

int convert(const Conversion& conversion, const RunFlags& flags, const Registry& registry) {
  const Pipeline pipeline = conversion_pipeline(conversion, flags.overrides, registry);
  if (!pipeline.readers[0].options.is_given("path") && ::isatty(STDIN_FILENO) != 0) {
    throw UsageError("give a file to convert, or pipe one in; to type one, give - as the file");
  }
  return execute(pipeline, flags, registry);
}

}  // namespace stackpipe::cli
