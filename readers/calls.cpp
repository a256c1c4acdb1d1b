#include <algorithm>
#include <stackpipe/plugin.hpp>

#include "core/text/strings.hpp"
#include "core/text/units.hpp"
#include "readers/builtin.hpp"

namespace stackpipe {
namespace {

struct CallLine {
  std::string_view name;
  std::string_view time;
  std::uint32_t kind;
};

std::string_view take_last_field(std::string_view& line) {
  std::size_t start = line.size();
  while (start > 0 && line[start - 1] != ' ' && line[start - 1] != '\t' && line[start - 1] != ',') --start;
  const std::string_view field = line.substr(start);
  line = trim_right(line.substr(0, start));
  if (line.ends_with(',')) line = trim_right(line.substr(0, line.size() - 1));
  return field;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> lower_case) {
  const auto are_equal = [](char any_case, char lower) {
    return any_case == lower || any_case - 'A' == lower - 'a';
  };
  return std::ranges::any_of(
      lower_case, [&](std::string_view other) { return std::ranges::equal(word, other, are_equal); });
}

/// Splits `NAME TIME b|e` from the right, as a name may contain anything. The time is not validated.
std::optional<CallLine> split_call(std::string_view line) {
  const std::string_view word = take_last_field(line);
  const bool begins = is_one_of(word, {"b", "begin", "start"});
  if (!begins && !is_one_of(word, {"e", "end"})) return std::nullopt;
  const std::string_view time = take_last_field(line);
  line = trim_left(line);
  if (line.empty()) return std::nullopt;
  return CallLine{line, time, static_cast<std::uint32_t>(begins ? SP_CALL_BEGIN : SP_CALL_END)};
}

/// A spreadsheet quotes a name that contains a comma, and doubles any quotes inside the name.
std::string unquoted(std::string_view name) {
  return replaced(name.substr(1, name.size() - 2), "\"\"", "\"");
}

class CallsReader final : public plugin::Reader {
 public:
  static plugin::About about() {
    return {
        .name = "calls",
        .summary = "A log of 'NAME TIME b' and 'NAME TIME e' lines, from instrumented code",
        .example = "calls: {path: app.log, time_unit: ms}",
        .sample = "main 0 b\nparse 10 b\nparse 40 e\nmain 50 e\n",
        .options = {{"time_unit", SP_CHOICE, "us", "The unit of the times in the file.", "s ms us ns"},
                    {"trace_end", SP_NUMBER, nullptr,
                     "When calls that never end are closed, in place of the last event's time."},
                    {"end_inclusive", SP_FLAG, "false", "A call still runs during the tick of its end."}}};
  }

  static int sniff(std::string_view head) {
    int fitting = 0;
    int others = 0;
    for (int lines = 0; lines < 200 && !head.empty(); ++lines) {
      const std::string_view line = trim(take_until(head, '\n'));
      if (line.empty() || line.starts_with('#')) continue;
      const auto call = split_call(line);
      const bool has_number = call &&
                              call->time.find_first_not_of("0123456789+-.eE") == std::string_view::npos &&
                              call->time.find_first_of("0123456789") != std::string_view::npos;
      ++(has_number ? fitting : others);
    }
    return fitting == 0 ? SP_UNLIKE : fitting > others ? SP_CERTAIN : SP_DOUBTFUL;
  }

  explicit CallsReader(const Host& host) : Reader(host) {
    const std::string unit = text("time_unit");
    unit_ = nanoseconds_in(unit).value();
    std::int64_t closing_time = SP_UNKNOWN;
    if (parse_time(text("trace_end"), unit_, closing_time) < 0)
      reject("trace_end", "trace_end is past 292 years");
    expect_calls(unit, false, flag("end_inclusive") ? unit_ : 0, closing_time);
    allow_splitting();
  }

  void read(std::string_view line) override {
    const auto call = split_call(line);
    std::int64_t time = 0;
    const int verdict = call ? parse_time(call->time, unit_, time) : 0;
    if (!call || verdict == 0) return skip("not NAME TIME b|e");
    if (verdict < 0) return skip("the time is past 292 years; is time_unit right?");
    const bool is_quoted = call->name.size() > 2 && call->name.front() == '"' && call->name.back() == '"';
    add_call(call->kind, is_quoted ? frame_id(unquoted(call->name)) : frame_id(call->name), time);
  }

 private:
  std::int64_t unit_;
};

}  // namespace

void add_calls_reader(plugin::LinkedPlugin& components) { components.add<CallsReader>(); }

}  // namespace stackpipe
