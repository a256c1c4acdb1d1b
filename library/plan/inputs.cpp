#include "library/plan/inputs.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <span>
#include <unordered_set>

#include "core/files/path_template.hpp"
#include "core/files/paths.hpp"
#include "core/files/provenance.hpp"
#include "core/io/input.hpp"
#include "core/text/escape.hpp"
#include "library/plan/named_files.hpp"
#include "readers/partial/format.hpp"

namespace stackpipe {
namespace {

bool exists(std::string_view path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

/// Makes a path absolute, so that labels do not depend on its spelling. Links are not followed, as their
/// names may be the labels.
std::string spelled_in_full(const std::string& path) {
  std::error_code error;
  const std::filesystem::path full = std::filesystem::absolute(path, error);
  return path == "-" || error ? path : full.lexically_normal().string();
}

/// Parses the `key=value` pairs of the reader's option `labels`.
Labels constant_labels(const Options& options) {
  Labels labels;
  for (std::string_view pair : options.list("labels")) {
    if (!contains(pair, "=")) continue;
    const std::string_view key = take_until(pair, '=');
    labels.emplace_back(key, pair);
  }
  return labels;
}

/// Removes the files that are read as part of another, so that a recording of several files is one input.
void remove_companions(std::vector<PlannedInput>& inputs, std::size_t first, const ReaderType& type) {
  if (!type.companions) return;
  std::unordered_set<std::string> companions;
  for (const PlannedInput& input : std::span(inputs).subspan(first)) {
    for (std::string& companion : type.companions(input.path)) companions.insert(std::move(companion));
  }
  inputs.erase(std::remove_if(inputs.begin() + static_cast<std::ptrdiff_t>(first), inputs.end(),
                              [&](const PlannedInput& input) { return companions.contains(input.path); }),
               inputs.end());
}

std::optional<Labels> labels_from_path(const std::optional<PathTemplate>& labeller, const std::string& path) {
  if (!labeller) return Labels{};
  const std::optional<Labels> labels = labeller->match(spelled_in_full(path));
  return labels ? labels : labeller->match(path);
}

void list_inputs_of(const ReaderStep& step, std::size_t reader, const MemoryInputs& in_memory,
                    std::vector<PlannedInput>& inputs, Notes& notes) {
  const Options& options = step.options;
  const Labels constants = constant_labels(options);
  const std::optional<PathTemplate> given = options.is_given("path_labels")
                                                ? std::optional(PathTemplate(options.text("path_labels")))
                                                : std::nullopt;
  std::vector<std::string> unmatched;
  std::vector<std::string> passed_over;
  const std::size_t first = inputs.size();
  for (const std::string& pattern : options.list("path")) {
    if (const auto found = in_memory.find(pattern); found != in_memory.end()) {
      inputs.push_back({.path = pattern, .reader = reader, .labels = constants, .bytes = found->second});
      continue;
    }
    const bool is_template = PathTemplate::is_one(pattern) && !exists(pattern);
    const std::optional<PathTemplate> own = is_template ? std::optional(PathTemplate(pattern)) : std::nullopt;
    for (const std::string& path : find_inputs(own ? own->glob() : pattern, passed_over)) {
      if (options.number("max_unreadable") == 0) require_readable(path);
      PlannedInput& input = inputs.emplace_back(PlannedInput{path, reader, size_of_input(path), constants});
      input.fingerprint = file_fingerprint(path);
      input.is_found = path != pattern;
      input.may_be_left_out = may_be_left_out(path, options);
      if (const auto values = labels_from_path(own ? own : given, path)) {
        input.labels.insert(input.labels.end(), values->begin(), values->end());
      } else if (!partial::is_named_so(path)) {
        unmatched.push_back(path);
      }
    }
  }
  if (!unmatched.empty()) {
    notes.warn(fmt::format("the template of paths gives no labels to {}, such as {}",
                           count_of(unmatched.size(), "input"), printable(unmatched[0])));
  }
  if (!passed_over.empty()) {
    notes.warn(fmt::format("links to folders, pipes and devices in a folder are not read: {}, such as {}",
                           count_of(passed_over.size(), "name"), printable(passed_over[0])));
  }
  remove_companions(inputs, first, *step.type);
}

}  // namespace

bool may_be_left_out(const std::string& path, const Options& reader) {
  return reader.number("max_unreadable") > 0 && !partial::is_named_so(path);
}

std::optional<std::uint64_t> size_of_input(const std::string& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, error);
  return error ? std::nullopt : std::optional(size);
}

std::vector<PlannedInput> list_inputs(const Pipeline& pipeline, const MemoryInputs& in_memory, Notes& notes) {
  std::vector<PlannedInput> inputs;
  for (std::size_t reader = 0; reader < pipeline.readers.size(); ++reader) {
    const ReaderStep& step = pipeline.readers[reader];
    if (step.type->about.has_no_file) {
      inputs.push_back({.path = step.type->about.name,
                        .reader = reader,
                        .labels = constant_labels(step.options),
                        .bytes = ""});
    } else {
      list_inputs_of(step, reader, in_memory, inputs, notes);
    }
  }
  return inputs;
}

std::vector<std::string> read_input_list(const std::string& path) {
  const std::string text = read_text_file(path);
  const char separator = text.find('\0') != npos ? '\0' : '\n';
  std::vector<std::string> paths;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_until(rest, separator);
    if (separator == '\0' ? !line.empty() : !is_blank_or_comment(line) || exists(trim_right(line)))
      paths.emplace_back(separator == '\0' ? line : trim_right(line));
  }
  if (paths.empty()) throw RunError(printable(path == "-" ? "standard input" : path) + " lists no inputs");
  return paths;
}

}  // namespace stackpipe
