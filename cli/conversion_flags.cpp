#include "cli/conversion_flags.hpp"

#include "cli/program.hpp"

namespace stackpipe::cli {

std::vector<Parameter> ConversionFlags::reading_parameters() {
  return {single("--pipeline", "FILE", "Take the reader and the filters from this pipeline or preset",
                 conversion.pipeline),
          var_parameter(),
          single("--from", "C", "The reader (default: auto)", conversion.from, Completion::readers),
          repeated("--filter", "C", "A filter; they apply in order", conversion.filters, Completion::filters),
          {"--print-pipeline", "", "Print this command as a pipeline file, and run nothing",
           switch_on(prints_pipeline)}};
}

Parameter ConversionFlags::metric_parameter() {
  return {"--metric", "NAME", "The metric, in place of the input's default", store_in(conversion.metric)};
}

std::vector<Parameter> ConversionFlags::writing_parameters() {
  return {single("--to", "C", "The writer (default: by -o's ending, else folded)", conversion.to,
                 Completion::writers),
          repeated("-o,--output", "PATH",
                   "A file to write: .svg, .html, .json, .pb.gz, .speedscope.json, .pftrace, .folded, "
                   ".jsonl, .csv or .md",
                   conversion.outputs),
          metric_parameter()};
}

int ConversionFlags::convert() const {
  if (!prints_pipeline) return execute([&](const Tools& loaded) { return loaded.convert(conversion); });
  print(tools().pipeline_for(conversion));
  return done;
}

}  // namespace stackpipe::cli
