// The keys of a format's definition, and the checks on their values.

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "readers/declared/declared.hpp"
#include "readers/declared/grammar.hpp"
#include "readers/shared/clock_time.hpp"

namespace stackpipe::declared {
namespace {

OptionSpec patterns(const std::string& name, const std::string& help) {
  return {.name = name,
          .type = OptionType::texts,
          .help = help,
          .form = "a pattern, or a list of them",
          .is_required = name == "frame"};
}

OptionSpec choice(const std::string& name, const std::string& default_value, const std::string& help,
                  const std::vector<std::string>& choices) {
  return {.name = name,
          .type = OptionType::choice,
          .default_value = default_value,
          .help = help,
          .choices = choices};
}

std::vector<OptionSpec> keys() {
  return {
      {.name = "name",
       .help = "What pipelines and --from call the reader.",
       .accepts = [](std::string_view text) { return is_identifier(text); },
       .form = "a name of letters, digits, _ and -",
       .is_required = true},
      {.name = "version",
       .type = OptionType::integer,
       .default_value = "1",
       .help = "The version of the syntax of definitions.",
       .least = 1,
       .most = 1,
       .shapes_result = false},
      {.name = "summary",
       .default_value = "A declared format",
       .help = "One line, for 'stackpipe list'.",
       .shapes_result = false},
      patterns("detect",
               "auto picks the format if one of the first lines matches, and most of them fit the "
               "other patterns."),
      patterns("ignore", "Lines that mean nothing."),
      patterns("memory_map", "Lines of /proc/PID/maps, which say in which file each address is."),
      patterns("section", "A line whose groups hold for all records up to the next such line."),
      patterns("start", "A record's first line."),
      patterns("bare_start",
               "A record's first frame, in an input that has no line of start near its beginning."),
      patterns("truncated", "A line which says that the record's outer frames are missing."),
      {.name = "outermost",
       .type = OptionType::pattern,
       .help = "The functions that a whole stack can end in. An input that stops at another is cut off."},
      patterns("end", "A record's last line; '^$' is a blank one."),
      patterns("value", "Any other line whose groups are fields of the record."),
      patterns("detail", "A line that adds a module, file or line to the frame above it."),
      patterns("frame", "A line with a frame."),
      choice("order", "",
             "Whether a record's first frame is the running function or the outermost one. A tree is "
             "root_first unless this says otherwise.",
             {"leaf_first", "root_first"}),
      choice("tree", "",
             "Frames are indented under their callers, and each has its own value or one "
             "that includes its callees.",
             {"self", "inclusive"}),
      choice("other_lines", "skip", "Whether a line outside any record is malformed, or only counted.",
             {"skip", "ignore"}),
      choice("return_addresses", "",
             "Which addresses follow a call, and are named by that call. Without this, those of callers do, "
             "and none in a tree.",
             {"callers", "all", "none"}),
      {.name = "strip_arguments",
       .type = OptionType::flag,
       .default_value = "false",
       .help = "Take a trailing offset and C++ argument list off each function."},
      {.name = "metric",
       .default_value = "weight",
       .help =
           "What the group weight measures. Without that group, the default among the groups weight_NAME.",
       .accepts = [](std::string_view text) { return !text.empty() && text != "samples"; },
       .form = "a name other than samples, for which there is the group count"},
      {.name = "unit", .help = "What it is in: ns, ms, bytes, cycles or any other word."},
      {.name = "units",
       .type = OptionType::texts,
       .help = "The unit of each group weight_NAME that has one, by NAME.",
       .accepts = [](std::string_view text) { return contains(text, "="); },
       .form = "a map such as {leaked: bytes}",
       .takes_pairs = true},
      time_unit_option("s"),
      choice("decimal", "point", "The decimal mark. The other one sets thousands apart.", {"point", "comma"}),
      {.name = "sample", .help = "A short input, for 'explain' and 'plugin check'.", .shapes_result = false},
      {.name = "expect", .help = "The folded stacks that it must give.", .shapes_result = false}};
}

/// Returns why a group cannot appear in a line of this role, or an empty string if it can.
std::string misfit_of(Field field, std::string_view role, bool is_tree) {
  if (role == "detail")
    return is_of_frame(field) ? ""
                              : "a detail tells only of a frame's function, module, file, line or address";
  if (field == Field::indent)
    return is_tree && role == "frame" ? "" : "only the frames of a tree have an indent";
  if (is_of_frame(field))
    return role == "frame" || (!is_tree && (role == "start" || role == "bare_start" || role == "end"))
               ? ""
               : fmt::format("a line of {} holds no frame", role);
  if (field != Field::count && field != Field::weight) return "";
  if (role == "section") return "a section holds no value of a record";
  return is_tree && role != "frame" && role != "start"
             ? "a tree's values stand on its frames, and its total on its start"
             : "";
}

/// Returns what is wrong with a pattern, or an empty string.
std::string fault_in(const std::string& pattern, std::string_view role, bool is_tree) {
  if (pattern.empty()) return "an empty pattern would match every line; '^$' is a blank one";
  const Pattern compiled(pattern);
  if (const std::string fault = compiled.fault(); !fault.empty())
    return "this is no regular expression: " + fault;
  if (role == "detect" || role == "ignore" || role == "truncated" || role == "memory_map") return "";
  bool has_frame = false;
  bool has_place = false;
  for (const std::string& name : compiled.group_names()) {
    if (name.empty()) continue;
    const std::optional<Field> field = field_called(name);
    if (!field) {
      const std::string advice = suggest(name, {field_names.begin(), field_names.end()});
      return fmt::format("unknown group {}; {}{} call it {}{}", in_quotes(name), advice,
                         advice.ends_with('?') ? " For a label," : "; for a label,", label_prefix, name);
    }
    if (const std::string misfit = misfit_of(*field, role, is_tree); !misfit.empty())
      return fmt::format("the group {} cannot stand here: {}", in_quotes(name), misfit);
    if (name == "weight_samples") return "the metric samples has the group count";
    has_frame = has_frame || names_frame(*field);
    has_place = has_place || is_of_frame(*field);
  }
  const bool needs_frame = role == "frame" || (role != "detail" && has_place);
  return needs_frame && !has_frame
             ? R"(a frame needs a group called function, module or address, such as (?<function>\S+))"
             : "";
}

void check_patterns(const Options& definition) {
  for (const OptionSpec& key : keys()) {
    if (key.type != OptionType::texts || key.takes_pairs || !definition.is_given(key.name)) continue;
    const std::vector<std::string>& list = definition.list(key.name);
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (const std::string fault = fault_in(list[i], key.name, definition.is_given("tree")); !fault.empty())
        definition.reject_item(fault, key.name, i);
    }
  }
}

void check_metrics(const Options& definition, const Grammar& grammar) {
  const auto has_group = [&](const std::string& name) {
    return std::ranges::any_of(grammar.rules, [&](const Rule& rule) {
      return std::ranges::count(rule.groups, name, &Rule::Group::name) > 0;
    });
  };
  const auto has_metric = [&](std::string_view name) {
    return has_group(std::string(weight_prefix).append(name));
  };
  for (const std::string_view key : {"metric", "unit"}) {
    if (definition.is_given(key) && !has_group("weight") &&
        (key == "unit" || !has_metric(definition.text(key))))
      definition.reject(fmt::format("{} describes a group called weight, and no pattern has one", key), key);
  }
  if (!definition.is_given("units")) return;
  for (std::string_view pair : definition.list("units")) {
    if (const std::string_view name = take_until(pair, '='); !has_metric(name))
      definition.reject(fmt::format("units describes a group called {}{}, and no pattern has one",
                                    weight_prefix, printable(name)),
                        "units");
  }
}

void check_addresses(const Options& definition, const Grammar& grammar) {
  for (const char* key : {"memory_map", "return_addresses"}) {
    if (definition.is_given(key) && !grammar.has(Field::address))
      definition.reject(fmt::format("{} describes a group called address, and no pattern has one", key), key);
  }
  if (grammar.is_tree && definition.text("return_addresses") == "callers")
    definition.reject("a frame of a tree can be both a caller and a leaf; choose all or none",
                      "return_addresses");
}

void check(const Options& definition) {
  check_patterns(definition);
  const Grammar grammar(definition);
  if (!definition.is_given("order") && !grammar.is_tree)
    definition.reject("a format needs one of order (leaf_first or root_first) and tree (self or inclusive)");
  if (!grammar.is_tree && !grammar.has(Role::start) && !grammar.has(Role::end))
    definition.reject("a format needs start or end, to tell its records apart; end: '^$' is a blank line");
  if (grammar.is_tree && grammar.has(Role::detail))
    definition.reject("a tree has no detail; ignore such lines", "detail");
  if (grammar.is_tree && !grammar.has(Field::count) && !grammar.has(Field::weight))
    definition.reject("a tree's frames need a group called count or weight", "frame");
  for (const char* key : {"bare_start", "truncated", "outermost"}) {
    if (definition.is_given(key) && (grammar.is_tree || !grammar.is_leaf_first))
      definition.reject(fmt::format("{} is only for records whose order is leaf_first", key), key);
  }
  check_metrics(definition, grammar);
  check_addresses(definition, grammar);
  if (definition.is_given("expect") && !definition.is_given("sample"))
    definition.reject("expect needs a sample", "expect");
}

}  // namespace

FormatLanguage language() {
  return {{.name = "a format",
           .summary = "A reader that is declared by patterns",
           .example = "",
           .options = keys(),
           .check = check},
          make_reader};
}

}  // namespace stackpipe::declared
