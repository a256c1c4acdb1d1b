#include "library/registry.hpp"
#include "library/run/run.hpp"
#include "readers/json/parser.hpp"
#include "tests/support/support.hpp"

namespace stackpipe::test {
namespace {

Outcome convert_in(const Folder& folder, const Job& job) {
  std::vector<std::string> inputs{job.input};
  inputs.insert(inputs.end(), job.more_inputs.begin(), job.more_inputs.end());
  Overrides overrides;
  for (const std::string& input : inputs) {
    const std::string name = "in" + std::to_string(overrides.inputs.size());
    folder.write(name, input);
    overrides.inputs.push_back(folder.path(name));
  }
  const Pipeline pipeline =
      conversion_pipeline({job.from, job.filters, job.to, {folder.path("out")}}, overrides, *job.components);
  const Report report = run_pipeline(pipeline, job.settings, *job.components);
  return {replaced(replaced(folder.read("out"), folder.path(), ""), report.pipeline_hash, "PIPELINE-HASH---"),
          report, replaced(summarize(report, false), folder.path(), "")};
}

}  // namespace

const Registry& registry() {
  static const Registry all = make_registry({BUILD_DIR "/plugins/gpu_memory.so"});
  return all;
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (; times > 0; --times) all += text;
  return all;
}

Outcome convert(const Job& job) { return convert_in(Folder(), job); }

std::string fold(const std::string& input, const std::string& from, const std::string& to) {
  return convert({.input = input, .from = from, .to = to}).output;
}

std::string failure_of(const Job& job) {
  const Folder folder;
  try {
    convert_in(folder, job);
  } catch (const UsageError& error) {
    return "usage: " + replaced(error.what(), folder.path(), "");
  } catch (const RunError& error) {
    return "run: " + replaced(error.what(), folder.path(), "");
  }
  return "no failure";
}

std::map<std::string, std::uint64_t> parse_folded(const std::string& text) {
  std::map<std::string, std::uint64_t> stacks;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_until(rest, '\n');
    const std::size_t space = line.rfind(' ');
    stacks[std::string(line.substr(0, space))] +=
        parse_integer<std::uint64_t>(line.substr(space + 1)).value();
  }
  return stacks;
}

std::uint64_t total_of(const std::string& folded) {
  std::uint64_t total = 0;
  for (const auto& [stack, value] : parse_folded(folded)) total += value;
  return total;
}

std::uint64_t self_of(const std::string& folded, const std::string& function) {
  std::uint64_t total = 0;
  for (const auto& [stack, value] : parse_folded(folded))
    total += (';' + stack).ends_with(';' + function) ? value : 0;
  return total;
}

std::vector<Event> parse_trace(const std::string& json) {
  JsonParser parser;
  const JsonValue* const trace = parser.parse(json);
  if (trace == nullptr) throw std::runtime_error(parser.complaint());
  const auto text = [](const JsonValue* object, std::string_view key) {
    const JsonValue* const field = object != nullptr ? object->find(key) : nullptr;
    return field != nullptr ? std::string(field->text) : "";
  };
  std::vector<Event> events;
  for (const JsonValue& event : *trace->find("traceEvents")) {
    events.push_back({text(&event, "ph"), text(&event, "name"), text(&event, "ts"), text(&event, "dur"),
                      text(&event, "pid") + '/' + text(&event, "tid"), text(event.find("args"), "name")});
  }
  return events;
}

std::string spans(Job job) {
  job.to = "chrome={events: begin-end}";
  std::string text;
  for (const Event& event : parse_trace(convert(job).output)) {
    if (event.phase == "M") continue;
    text += fmt::format("{}{}{}@{}", text.empty() ? "" : " ", event.phase == "B" ? '+' : '-', event.name,
                        format_decimal(parse_decimal(event.ts).value().billionths, 15));
  }
  return text;
}

std::string json_samples(const std::vector<std::string>& stacks) {
  std::string text;
  for (std::size_t i = 0; i < stacks.size(); ++i) {
    const std::string frames = stacks[i].empty() ? "" : '"' + replaced(stacks[i], ";", R"(",")") + '"';
    text += fmt::format("{{\"ts\": {}, \"stack\": [{}]}}\n", i + 1, frames);
  }
  return text;
}

std::vector<std::string> filtered(const std::vector<std::string>& stacks,
                                  const std::vector<std::string>& filters) {
  const std::string lines =
      convert({.input = json_samples(stacks), .filters = filters, .to = "folded={merge: false}"}).output;
  std::vector<std::string> result;
  for (std::string_view rest = lines; !rest.empty(); take_until(rest, '\n')) {
    result.push_back(replaced(std::string(take_word(rest)), "[empty]", ""));
  }
  return result;
}

Overrides allowing(const std::string& path, const std::string& variable) {
  Overrides overrides;
  overrides.permissions.allow_path(path);
  overrides.permissions.allow_variable(variable);
  return overrides;
}

}  // namespace stackpipe::test
