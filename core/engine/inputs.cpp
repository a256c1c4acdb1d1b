#include "core/engine/inputs.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/io/input.hpp"
#include "core/io/path_template.hpp"
#include "core/io/paths.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

void list_inputs_of(const Options& options, std::size_t reader, std::vector<PlannedInput>& inputs,
                    Notes& notes) {
  Labels constants;
  for (std::string_view pair : options.list("labels")) {
    if (!contains(pair, "=")) continue;
    const std::string_view key = take_until(pair, '=');
    constants.emplace_back(key, pair);
  }
  const std::optional<PathTemplate> given = options.is_given("path_labels")
                                                ? std::optional(PathTemplate(options.text("path_labels")))
                                                : std::nullopt;
  std::vector<std::string> unmatched;
  for (const std::string& pattern : options.list("path")) {
    std::error_code ignored;
    const bool is_template = PathTemplate::is_one(pattern) && !std::filesystem::exists(pattern, ignored);
    const std::optional<PathTemplate> own = is_template ? std::optional(PathTemplate(pattern)) : std::nullopt;
    for (const std::string& path : find_inputs(own ? own->glob() : pattern)) {
      if (options.number("max_unreadable") == 0) require_readable(path);
      PlannedInput& input = inputs.emplace_back(PlannedInput{path, reader, size_of_input(path), constants});
      const std::optional<PathTemplate>& labeller = own ? own : given;
      if (const auto values = labeller ? labeller->match(path) : Labels{}) {
        input.labels.insert(input.labels.end(), values->begin(), values->end());
      } else if (!contains(path, ".partial")) {
        unmatched.push_back(path);
      }
    }
  }
  if (!unmatched.empty()) {
    notes.warn(fmt::format("the template of paths gives no labels to {}, such as {}",
                           count_of(unmatched.size(), "input"), printable(unmatched[0])));
  }
}

}  // namespace

std::optional<std::uint64_t> size_of_input(const std::string& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, error);
  return error ? std::nullopt : std::optional(size);
}

std::vector<PlannedInput> list_inputs(const Pipeline& pipeline, Notes& notes) {
  std::vector<PlannedInput> inputs;
  for (std::size_t reader = 0; reader < pipeline.readers.size(); ++reader)
    list_inputs_of(pipeline.readers[reader].options, reader, inputs, notes);
  return inputs;
}

std::vector<std::string> read_input_list(const std::string& path) {
  const std::string text = read_text_file(path);
  const char separator = text.find('\0') != npos ? '\0' : '\n';
  std::vector<std::string> paths;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_until(rest, separator);
    if (separator == '\0' ? !line.empty() : !is_blank_or_comment(line))
      paths.emplace_back(separator == '\0' ? line : trim_right(line));
  }
  if (paths.empty()) throw RunError(printable(path == "-" ? "standard input" : path) + " lists no inputs");
  return paths;
}

}  // namespace stackpipe
