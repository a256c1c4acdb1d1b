#include "readers/perf/origin.hpp"

#include <fmt/chrono.h>

#include <ctime>

#include "core/text/strings.hpp"

namespace stackpipe::perf {
namespace {

/// Whether the next argument is the value of this option of `perf record`.
bool takes_next_argument(std::string_view option) {
  if (consume_prefix(option, "--")) {
    return contains(
        " affinity branch-filter call-graph cgroup clockid control count cpu delay event filter freq "
        "max-size "
        "mmap-flush mmap-pages num-thread-synthesize output pid proc-map-timeout realtime switch-max-files "
        "switch-output-event synth tid uid vmlinux ",
        ' ' + std::string(option) + ' ');
  }
  // Short options may be joined, and the first that takes a value ends them: -gF99.
  return option.find_first_of("cCDeFGjkmoprtu") == option.size() - 1;
}

}  // namespace

std::string recorded_program(std::span<const std::string_view> command_line) {
  auto word = std::ranges::find(command_line, "record");
  while (word != command_line.end() && ++word != command_line.end()) {
    if (!word->starts_with('-')) return std::string(base_name(*word));
    if (takes_next_argument(*word)) ++word;
  }
  return {};
}

Origin origin_in_comments(const Lines& lines) {
  Origin origin;
  for (std::size_t i = 0; i < lines.size() && is_blank_or_comment(lines[i]); ++i) {
    std::string_view value = lines[i];
    const std::string_view key = trim(take_until(value, ':'));
    if (key == "# cmdline") {
      std::vector<std::string_view> words;
      while (!trim(value).empty()) words.push_back(take_word(value));
      origin.program = recorded_program(words);
    } else if (std::tm day{}; key == "# captured on" && ::strptime(std::string(trim(value)).c_str(),
                                                                   "%a %b %d %T %Y", &day) != nullptr) {
      origin.date = fmt::format("{:%F}", day);
    }
  }
  return origin;
}

}  // namespace stackpipe::perf
