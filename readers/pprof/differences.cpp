#include "readers/pprof/differences.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text/escape.hpp"

namespace stackpipe::pprof {

OptionSpec negative_option() {
  return {.name = "negative",
          .type = OptionType::choice,
          .default_value = "compare",
          .help =
              "A profile with negative values is a difference, and is read as a comparison. zero keeps only "
              "its increases.",
          .choices = {"compare", "zero"}};
}

Signs settle_signs(const OpenRequest& request, const std::set<std::string>& negative,
                   const std::string& default_type) {
  if (request.options.text("negative") == "zero") return {.counts_as_zero = true};
  const auto is_negative = [&](const std::string& name) {
    return negative.contains(name.empty() ? default_type : name);
  };
  if (is_negative("") || std::ranges::any_of(request.shown_metrics, is_negative)) return {.compares = true};
  for (const std::string& name : negative) {
    const std::string text = fmt::format(
        "{} has negative values, and is left out; as a writer's metric it is a comparison", in_quotes(name));
    request.needs.metrics ? request.notes.warn(text) : request.notes.remark(text);
  }
  return {.left_out = negative};
}

void add_baseline(const Signs& signs, Contents& contents) {
  if (!signs.compares) return;
  contents.sources.push_back(contents.sources[0]);
  contents.sources.back().is_baseline = true;
  contents.one_side_doubt =
      "it has negative values, and so is a difference; to keep only its increases, set the reader's option "
      "negative: zero";
}

ThreadText in_baseline(ThreadText thread) {
  thread.source = id_at<SourceId>(1);
  return thread;
}

void refuse_late_negative(const std::string& name) {
  throw RunError(printable(name) +
                 ": it has negative values, but none near its start; give the profile as protobuf, or set "
                 "the reader's option negative: zero");
}

}  // namespace stackpipe::pprof
