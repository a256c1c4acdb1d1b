#include "cli/conversion_flags.hpp"

#include "cli/program.hpp"

namespace stackpipe::cli {

std::vector<Parameter> ConversionFlags::reading_parameters() {
  return {{.names = "--pipeline",
           .value = "FILE",
           .help = "Take the reader and the filters from this pipeline or preset",
           .take = store_in(conversion.pipeline),
           .completion = Completion::files},
          var_parameter(),
          {.names = "--from",
           .value = "C",
           .help = "The reader (default: auto)",
           .take = store_in(conversion.from),
           .completion = Completion::readers},
          {.names = "--filter",
           .value = "C",
           .help = "A filter; they apply in order",
           .take = append_to(conversion.filters),
           .is_repeated = true,
           .completion = Completion::filters},
          {"--print-pipeline", "", "Print this command as a pipeline file, and run nothing",
           switch_on(prints_pipeline)}};
}

Parameter ConversionFlags::metric_parameter() {
  return {"--metric", "NAME", "The metric, in place of the input's default", store_in(conversion.metric)};
}

std::vector<Parameter> ConversionFlags::writing_parameters() {
  return {{.names = "--to",
           .value = "C",
           .help = "The writer (default: by -o's ending, else folded)",
           .take = store_in(conversion.to),
           .completion = Completion::writers},
          {.names = "-o,--output",
           .value = "PATH",
           .help = "A file to write: .svg, .html, .json, .pb.gz, .speedscope.json, .pftrace, .folded, "
                   ".jsonl, .csv or .md",
           .take = append_to(conversion.outputs),
           .is_repeated = true,
           .completion = Completion::files},
          metric_parameter()};
}

int ConversionFlags::convert() const {
  if (!prints_pipeline) return execute([&](const Tools& loaded) { return loaded.convert(conversion); });
  print(tools().pipeline_for(conversion));
  return done;
}

}  // namespace stackpipe::cli
