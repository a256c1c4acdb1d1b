#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "library/tools/texts.hpp"

namespace stackpipe {
namespace {

/// Collects what a pipeline touches, without duplicates, and prints it grouped by verb.
class Listing {
 public:
  void add(std::string_view verb, const std::string& thing) {
    std::vector<std::string>& things = things_[verb];
    if (std::ranges::count(things, thing) == 0) things.push_back(thing);
  }

  void add_paths(const About& about, const Options& options, bool is_writer) {
    for (const OptionSpec& spec : about.options) {
      const bool is_main = spec.name == "path" && !about.has_no_file;
      if (!spec.is_path() || (!is_main && !options.is_given(spec.name))) continue;
      const bool writes = is_writer && is_main;
      for (const std::string& path : options.list(spec.name))
        add(writes ? "writes" : "reads", path != "-" ? path
                                         : writes    ? "standard output"
                                                     : "standard input, or the INPUTs");
    }
  }

  std::string text() {
    std::string lines;
    for (const std::string_view verb : {"extends", "reads", "writes", "runs", "loads", "env", "locks"}) {
      for (const std::string& thing : things_[verb])
        lines += fmt::format("  {:8}{}\n", verb, printable(thing));
    }
    return lines;
  }

 private:
  std::map<std::string_view, std::vector<std::string>> things_;
};

}  // namespace

std::string describe_reach(const Pipeline& pipeline) {
  Listing listing;
  for (std::size_t i = 0; i + 1 < pipeline.files.size(); ++i) listing.add("extends", pipeline.files[i]);
  pipeline.for_each_step([&]<typename Own>(const Own& step) {
    const About& about = step.type->about;
    listing.add_paths(about, step.options, std::is_same_v<Own, WriterStep>);
    if (about.program) listing.add("runs", about.program(step.options));
    if (step.is_locked) listing.add("locks", about.name + " at " + step.options.place());
    if (!about.plugin.empty() && std::ranges::count(pipeline.formats, about.plugin) == 0)
      listing.add("loads", "the plugin " + about.plugin);
  });
  for (const std::string& name : pipeline.environment) listing.add("env", name);
  return listing.text();
}

}  // namespace stackpipe
