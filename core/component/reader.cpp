#include "core/component/reader.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/error.hpp"
#include "core/io/chunker.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {

std::size_t RecordReader::last_record_start(std::string_view lines) const {
  std::size_t end = lines.size() - 1;
  std::size_t start = line_start(lines, end);
  while (start > 0) {
    const std::size_t before = line_start(lines, start - 1);
    if (starts_record(trim_right(lines.substr(start, end - start)),
                      trim_right(lines.substr(before, start - 1 - before)))) {
      break;
    }
    end = start - 1;
    start = before;
  }
  return start;
}

void OpenRequest::fail(std::string_view cause) const {
  throw RunError(fmt::format("{}: {}", printable(name), cause));
}

std::function<Likeness(Head&)> own_outputs_start_with(std::string_view start) {
  return [start](const Head& head) {
    return head.text().starts_with(start) ? Likeness::certain : Likeness::none;
  };
}

OptionSpec frequency_option() {
  return {.name = "frequency",
          .type = OptionType::number,
          .help = "Samples a second, in place of what the file says. It sets how long a sample lasts.",
          .least = 0.001,
          .most = billion};
}

OptionSpec max_gap_option() {
  return {.name = "max_gap",
          .default_value = "2.5",
          .help = "A thread was idle between two samples that are further apart than this.",
          .accepts = [](std::string_view text) { return MaxGap::parse(text).has_value(); },
          .form = "a number of periods from 1 up, a duration such as 10ms, or none"};
}

bool apply_frequency(const Options& options, Source& source) {
  if (!options.is_given("frequency")) return false;
  source.event.period = std::llround(billion / options.number("frequency"));
  source.event.period_origin = PeriodOrigin::stated;
  return true;
}

void apply_max_gap(const Options& options, Source& source) {
  if (options.is_given("max_gap")) source.max_gap = MaxGap::parse(options.text("max_gap")).value();
}

void for_each_piece(ByteSource& input, const Limits& limits, Batch& out,
                    const std::function<void(const Lines&, std::uint64_t)>& visit) {
  Chunker chunker(
      input, [](std::string_view lines) { return line_start(lines, lines.size() - 1); }, limits.record_mib);
  Lines lines;
  std::uint64_t first = 0;
  const auto next = [&](Chunk& chunk) {
    try {
      return chunker.next(chunk);
    } catch (LimitAtLine& error) {
      error.line += first;
      throw;
    }
  };
  for (Chunk chunk; next(chunk); first += lines.size()) {
    lines.assign(chunk.text(), chunk.is_last, chunk.is_cut);
    out.count_lines(lines.count_filled());
    visit(lines, first);
    if (!chunk.broken_line.empty()) out.cut_off(first + lines.size(), chunk.broken_line);
  }
}

}  // namespace stackpipe
