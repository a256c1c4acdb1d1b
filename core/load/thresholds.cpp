#include "core/load/thresholds.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

void check_skipped(double limit, const Report::Input& sum, std::string_view which, const Report& report,
                   const Options& reader) {
  const double share =
      static_cast<double>(sum.skipped) / static_cast<double>(std::max(sum.lines, sum.skipped));
  if (share <= limit) return;
  throw RunError(fmt::format("{} of {}{} ({}) are malformed as {}, and max_skipped allows {:g}%{}",
                             group_thousands(std::to_string(sum.skipped)), which, count_of(sum.lines, "line"),
                             format_share(share), sum.format, 100 * reader.number("max_skipped"),
                             list_skipped(report, "  ")));
}

}  // namespace

void check_not_plainly_wrong(const Report& report, const Options& reader) {
  constexpr std::uint64_t plainly_many = 10'000;
  if (report.inputs.back().skipped >= plainly_many)
    check_skipped(std::max(0.5, reader.number("max_skipped")), report.inputs.back(), "the first ", report,
                  reader);
}

void fail_without_samples(const Report& report, const Report::Input& input) {
  std::string text =
      fmt::format("{}: no samples were found, reading it as {}", printable(input.name), input.format);
  for (const Report::Skip& skip : report.first_skipped) {
    if (skip.input == input.name) text += "\n  " + skip.in_words();
  }
  // These are of all inputs so far.
  if (report.inputs.size() > 1) throw RunError(text);
  for (const auto& [tally, count] : report.tallies)
    text += (tally.noun().empty() ? "\n  " : "\n  it has ") + tally.in_words(count);
  for (const std::string& warning : report.notes.warnings) text += "\n  " + warning;
  if (input.skipped == 0 && report.tallies.empty() && report.notes.warnings.empty())
    text += "\n  it has no records, or only ones whose counts are 0";
  throw RunError(text);
}

void check_thresholds(const Report& report, std::size_t reader, const LoadPlan& plan) {
  const Options& options = plan.readers[reader].options;
  Report::Input sum;
  std::size_t read = 0;
  for (const Report::Input& input : report.inputs) {
    if (input.reader != reader) continue;
    if (!input.is_whole()) {
      const std::uint64_t offset = input.range_edges.upper_bound(0)->first;
      throw RunError(fmt::format("{}: a piece that starts or ends at byte {} is missing, or was merged twice",
                                 printable(input.name), offset));
    }
    if (input.records == 0) fail_without_samples(report, input);
    ++read;
    sum.skipped += input.skipped;
    sum.lines += input.lines;
    if (input.skipped > 0) sum.format = input.format;
  }
  const auto unreadable =
      static_cast<std::size_t>(std::ranges::count(report.unreadable, reader, &Report::Unreadable::reader));
  const double share = static_cast<double>(unreadable) / static_cast<double>(read + unreadable);
  if (read == 0 || share > options.number("max_unreadable")) {
    throw RunError(fmt::format("{} of {} ({}) cannot be read, and max_unreadable allows {:g}%{}",
                               group_thousands(std::to_string(unreadable)),
                               count_of(read + unreadable, "input"), format_share(share),
                               100 * options.number("max_unreadable"), list_unreadable(report, "  ")));
  }
  if (sum.skipped > Batch::skips_shown)
    check_skipped(options.number("max_skipped"), sum, "", report, options);
}

}  // namespace stackpipe
