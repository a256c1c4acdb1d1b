#include "library/testing/pipeline_tests.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/io/input.hpp"
#include "core/io/output.hpp"
#include "core/text/escape.hpp"
#include "library/plan/trust.hpp"
#include "library/run/run.hpp"
#include "pipeline/entries.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

void check_declaration(const Tree& test, Mistakes& mistakes) {
  if (!is(test, Kind::map))
    return mistakes.add(test.data().place, "a test is a map of name, input and expect");
  const std::vector<std::string> keys{"name",        "input",  "input_file", "expect",
                                      "expect_file", "writer", "vars"};
  for (const auto& [key, value] : test) {
    if (std::ranges::count(keys, key) == 0) {
      return mistakes.add(value.data().key_place,
                          fmt::format("a test has no key {}; {}", in_quotes(key), suggest(key, keys)));
    }
    if (key != "vars" && !is(value, Kind::scalar) && !(key == "expect" && is(value, Kind::nothing)))
      mistakes.add(value.data().place, key + " must be a text; for several lines, start it with |");
  }
  if (test.count("input") + test.count("input_file") != 1)
    mistakes.add(test.data().place, "a test has one of input and input_file");
  if (test.count("expect") + test.count("expect_file") > 1)
    mistakes.add(test.data().place, "a test has one of expect and expect_file");
}

std::optional<std::string> text_in(const Tree& test, const std::string& key) {
  const Tree* const value = find_child(test, key);
  return value != nullptr && is(*value, Kind::scalar) ? std::optional(value->data().text) : std::nullopt;
}

/// Returns the path under `key`, which is given relative to the pipeline file, or "" if there is none.
std::string path_in(const Tree& test, const std::string& key) {
  const Tree* const value = find_child(test, key);
  if (value == nullptr) return "";
  std::string_view path = value->data().text;
  consume_prefix(path, "${here}/");
  return std::filesystem::proximate(std::filesystem::path(value->data().home) / path);
}

/// Drops the baseline and replaces all writers with one of folded stacks, so that no real output is touched.
void isolate(Tree& tree, const Tree& test, const std::string& output, const Registry& registry,
             Mistakes& mistakes) {
  const std::string& place = test.data().place;
  Tree options = make_node(Kind::map, place);
  add_child(options, "path", make_node(Kind::scalar, "test", output));
  if (const Tree* id = find_child(test, "writer")) {
    mistakes.attempt([&] {
      const EntriesById entries(tree, registry, mistakes);
      const Entry* const entry = entries.find(id->data().text, id->data().place);
      if (entry == nullptr) return;
      const WriterType* const writer = registry.writers().find(entry->about.name);
      if (writer == nullptr || &writer->about != &entry->about)
        reject_at(id->data().place, "that is the id of " + entry->about.name + ", and not of a writer");
      for (const std::string key : {"filters", "metric", "root"}) {
        if (const Tree* value = find_child(entry->options, key)) add_child(options, key, *value);
      }
    });
  }
  add_child(
      add_child(put_child(tree, "writers", make_node(Kind::list, place)), "", make_node(Kind::map, place)),
      "folded", options);
  tree.erase("baseline");
  if (const Tree* readers = find_child(tree, "readers"); readers == nullptr || readers->empty())
    add_child(put_child(tree, "readers", make_node(Kind::list, place)), "",
              make_node(Kind::scalar, place, "auto"));
}

}  // namespace

void check_tests(const Layer& layer, Mistakes& mistakes) {
  const Tree* const list = find_child(layer.tree, "tests");
  if (list == nullptr || is(*list, Kind::nothing)) return;
  if (!is(*list, Kind::list))
    return mistakes.add(list->data().place, "tests is a list; start each with '- '");
  for (const auto& [unused, test] : *list) check_declaration(test, mistakes);
}

std::vector<PipelineTest> prepare_tests(const Layers& layers, const Overrides& overrides,
                                        const std::string& scratch, const Registry& registry) {
  Mistakes mistakes = layers.mistakes;
  check_tests(layers.all.back(), mistakes);
  mistakes.throw_if_any(layers.texts);
  std::vector<PipelineTest> tests;
  const Tree* const list = find_child(layers.all.back().tree, "tests");
  if (list == nullptr) return tests;

  for (const auto& [unused, declaration] : *list) {
    PipelineTest test{text_in(declaration, "name").value_or(fmt::format("test {}", tests.size() + 1)),
                      &declaration, text_in(declaration, "input"), text_in(declaration, "expect"),
                      path_in(declaration, "expect_file")};
    for (const std::string key : {"input_file", "expect_file"}) {
      if (const Tree* given = find_child(declaration, key))
        mistakes.attempt([&, &test = declaration] {
          overrides.permissions.require(path_in(test, key), given->data().place);
          if (key == "expect_file")
            overrides.permissions.require_pipeline_read(path_in(test, key), given->data().file_folder,
                                                        given->data().place);
        });
    }
    Overrides own = overrides;
    if (own.permissions.is_confined() && !scratch.empty()) own.permissions.confine_to(scratch);
    own.inputs = {test.input ? scratch + "input" : path_in(declaration, "input_file")};
    own.more_vars = &declaration;
    test.pipeline =
        resolve_pipeline(layers, own, registry, [&](Tree& tree, const Registry& components, Mistakes& found) {
          isolate(tree, *test.declaration, scratch + "output", components, found);
        });
    test.pipeline.readers.erase(test.pipeline.readers.begin() + 1, test.pipeline.readers.end());
    if (const Tree* given = find_child(declaration, "input_file"))
      test.pipeline.readers[0].options.set("path", own.inputs, given->data().place, {},
                                           given->data().file_folder);
    if (!scratch.empty()) mistakes.attempt([&] { check_paths(test.pipeline, {}); });
    tests.push_back(std::move(test));
  }
  mistakes.throw_if_any(layers.texts);
  return tests;
}

TestResult run_test(const PipelineTest& test, const RunSettings& settings, const Registry& registry) {
  const std::string& input = test.pipeline.readers[0].options.text("path");
  const auto without_scratch = [&](const std::string& text) {
    return test.input ? replaced(text, input, "input") : text;
  };
  TestResult result;
  try {
    if (test.input) write_whole_file(input, *test.input);
    RunSettings own = settings;
    own.accepts_bare_input = true;
    Report report = run_pipeline(test.pipeline, own, registry);
    // A small input rarely has something for every filter.
    std::erase_if(report.notes.warnings,
                  [](const std::string& warning) { return warning.ends_with(" matches nothing"); });
    result.warnings = without_scratch(summarize(report, true));
    result.stacks = read_text_file(test.pipeline.writers[0].options.text("path"));
    const bool has_expectation =
        test.expected || (!test.expect_file.empty() && std::filesystem::exists(test.expect_file));
    result.complaint =
        has_expectation ? stack_difference(test.expected ? *test.expected : read_text_file(test.expect_file),
                                           *result.stacks)
                        : "it expects nothing yet; --update fills that in\n";
  } catch (const RunError& error) {
    result.complaint = without_scratch(error.what()) + '\n';
  }
  return result;
}

}  // namespace stackpipe
