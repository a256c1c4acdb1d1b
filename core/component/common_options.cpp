#include "core/component/reader.hpp"
#include "core/component/writer.hpp"
#include "core/files/path_template.hpp"
#include "core/model/measure.hpp"
#include "core/text/units.hpp"

namespace stackpipe {

void add_common_reader_options(About& about) {
  auto& options = about.options;
  options.insert(
      options.begin(),
      {.name = "path",
       .type = OptionType::paths,
       .default_value = "-",
       .help = "What to read and merge: files, folders, globs or templates such as "
               "'profiles/{service}/{host}.pb.gz', whose parts become labels. - is standard input."});
  if (!about.has_option("labels") || !about.plugin.empty()) {
    options.push_back({.name = "labels",
                       .type = OptionType::texts,
                       .help = "Labels for every sample that lacks them.",
                       .accepts = [](std::string_view text) { return contains(text, "="); },
                       .form = "a map such as {version: 2}",
                       .shapes_result = false,
                       .takes_pairs = true});
  }
  options.push_back({.name = "path_labels",
                     .help = "Gives labels to inputs whose paths end so. A template in path does that too.",
                     .accepts = PathTemplate::is_one,
                     .form = "a template such as '{service}/{host}.pb.gz'",
                     .shapes_result = false});
  options.push_back({.name = "measures",
                     .type = OptionType::choice,
                     .help = "What the default metric measures, for inputs that have no such metric. They "
                             "can then be added to others that measure the same.",
                     .choices = measure_names()});
  options.push_back({.name = "per_count",
                     .help = "With measures, how much one count of the default metric is. Not needed if its "
                             "unit or the reader's frequency tells.",
                     .accepts = [](std::string_view text) { return parse_quantity(text).has_value(); },
                     .form = "an amount such as 10ms, 0.3ns or 512KiB"});
  options.push_back(
      {.name = "max_unreadable",
       .type = OptionType::share,
       .default_value = "0",
       .help = "The share of files that may be unreadable. Those are left out whole, counted and listed.",
       .shapes_result = false});
  options.push_back({.name = "max_skipped",
                     .type = OptionType::share,
                     .default_value = "5%",
                     .help = "The run fails if more than five lines and more than this share are malformed.",
                     .shapes_result = false});
}

void add_common_writer_options(About& about) {
  auto& options = about.options;
  options.insert(options.begin(),
                 {{.name = "path",
                   .type = OptionType::path,
                   .default_value = "-",
                   .help = "Where to write; - is standard output. An ending of .gz or .zst compresses."},
                  {.name = "metric",
                   .help = "The metric to show, in place of the input's default: its name, or what it "
                           "measures, such as cpu."}});
}

}  // namespace stackpipe
