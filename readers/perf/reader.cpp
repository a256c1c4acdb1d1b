#include "readers/perf/data/reader.hpp"

#include "core/io/input.hpp"
#include "readers/builtin.hpp"
#include "readers/perf/origin.hpp"
#include "readers/perf/parser.hpp"
#include "readers/perf/survey.hpp"
#include "readers/shared/child.hpp"
#include "symbolizer/file_search.hpp"

namespace stackpipe::perf {
namespace {

Likeness sniff(const Head& head) {
  if (head.text().starts_with(perf_data::magic)) return Likeness::certain;
  constexpr std::size_t enough_bytes = 1 << 15;
  const Lines& lines = head.lines();
  std::size_t count = 0;
  for (std::size_t bytes = 0; count < lines.size() && bytes < enough_bytes; ++count) {
    if (!is_blank_or_comment(lines[count])) bytes += lines[count].size();
  }
  return survey(lines, count).likeness;
}

/// `perf script` runs without the user's configuration, as `call-graph.order = caller` would reverse every
/// stack. These arguments pass on the one setting that it needs: the folder of the build id cache.
std::vector<std::string> build_id_arguments() {
  try {
    const std::string output = output_of({.command = {"perf", "config", "buildid.dir"}});
    std::string_view folder = line_at(output, 0);
    if (consume_prefix(folder, "buildid.dir=")) return {"--buildid-dir", std::string(folder)};
  } catch (const RunError&) {
    // If perf is missing or broken, the call of `perf script` says so.
  }
  return {};
}

std::string path_for_perf(Input& input) {
  const std::string path = input.plain_file();
  return perf_data::companions_of(path).empty() ? path : path.substr(0, path.rfind('/'));
}

bool prepare_input(const RawInput& raw) {
  const std::string_view magic = raw.input.bytes().peek(8);
  if (magic != "PERFILE2" && magic != "2ELIFREP") return false;
  if (magic == perf_data::magic && raw.options.text("via") != "perf" &&
      !perf_data::needs_perf_script(raw.input.bytes().peek(1 << 17))) {
    raw.input.keep_bytes();
    return true;
  }
  if (raw.options.permissions().is_confined())
    raw.options.reject(
        "this recording goes through 'perf script', which --confine cannot hold to its folders; give that "
        "program's text");
  std::vector<std::string> command = build_id_arguments();
  command.insert(command.begin(), "perf");
  // With any -F, perf prints a tracepoint's call chain only if the frames' fields are named too. A sample has
  // at most 64 KiB, so no stack reaches the --max-stack given here.
  command.insert(command.end(), {"script", "-i", path_for_perf(raw.input), "--header", "--ns", "-F",
                                 "+pid,+ip,+sym,+dso", "--max-stack", "16384"});
  if (raw.options.is_given("inline"))
    command.emplace_back(raw.options.flag("inline") ? "--inline" : "--no-inline");
  if (const FileSearch search(raw.options); !search.is_empty()) {
    if (search.folders().size() != 1)
      raw.options.reject("perf script takes only one folder, as the root of the recorded machine",
                         "symbol_path");
    command.insert(command.end(), {"--symfs", search.folders()[0]});
  }
  pipe_through(raw.input,
               {.command = command,
                .is_fed = false,
                .advice_if_missing =
                    "this recording needs it (Debian: linux-perf, Ubuntu: linux-tools-generic), or run "
                    "'perf script' where this was recorded, and give its text",
                .environment = {"PERF_CONFIG=/dev/null"}});
  return true;
}

/// Surveys the head, and more of the file while that shows no sample to read: a system-wide recording can
/// start with megabytes of PERF_RECORD_ lines. Leaves only samples of the chosen event in the result.
Survey survey_for_event(const OpenRequest& request, Dialect& dialect) {
  const bool is_chosen = request.options.is_given("event");
  for (;;) {
    Survey found = survey(request.head.lines());
    dialect.layout = found.layout;
    dialect.event =
        is_chosen || found.samples.empty() ? request.options.text("event") : found.samples.front().event;
    dialect.event_is_plain =
        is_chosen && std::none_of(found.samples.begin(), found.samples.end(),
                                  [&](const Header& h) { return h.event == dialect.event; });
    const auto has_period = [](const Header& sample) { return sample.period.has_value(); };
    // If the event comes only after the head, the other events tell whether periods are printed.
    dialect.sums_periods = holds_for_most(found.samples, has_period);
    const auto timed = std::ranges::find_if(found.samples, &Header::has_usable_time);
    dialect.first_time = timed != found.samples.end() ? timed->time.value_or(0) : 0;
    dialect.stands_for_all_cores = !is_chosen;
    std::erase_if(found.samples, [&](const Header& sample) { return !dialect.selects(sample.event); });
    if (!found.samples.empty()) dialect.sums_periods = holds_for_most(found.samples, has_period);
    if (!found.samples.empty() || !found.layout.has_headers || !request.head.grow()) return found;
  }
}

/// Detects --deltatime, whose times start at 0 and then fall about as often as they rise.
bool are_times_gaps(const std::vector<Header>& samples) {
  std::size_t falls = 0;
  for (std::size_t i = 1; i < samples.size(); ++i) falls += samples[i].time < samples[i - 1].time ? 1 : 0;
  return samples.size() > 2 && samples.front().time == 0 && 4 * falls > samples.size();
}

void settle_period(const OpenRequest& request, const Survey& found, Dialect& dialect, Source& source) {
  if (!apply_frequency(request.options, source)) {
    dialect.periods_are_time = dialect.sums_periods && is_clock_event(dialect.event);
    source.event.period =
        dialect.periods_are_time && !found.samples.empty()
            ? static_cast<Time>(std::min<std::uint64_t>(found.samples.front().period.value_or(0), INT64_MAX))
            : declared_period(request.head.lines(), dialect.event);
    source.event.period_origin = PeriodOrigin::stated;
    if (source.event.period == 0 && !dialect.periods_are_time) {
      source.event.period = dialect.times_are_gaps ? 0 : median_gap(found.samples);
      source.event.period_origin = source.event.period > 0 ? PeriodOrigin::estimated : PeriodOrigin::unknown;
    }
  }
  dialect.period = source.event.period;
  apply_max_gap(request.options, source);
}

OpenedInput open(const OpenRequest& request) {
  if (request.head.text().starts_with(perf_data::magic)) return perf_data::open(request);
  Dialect dialect{request.symbols};
  const Survey found = survey_for_event(request, dialect);
  if (found.likeness == Likeness::none && !found.layout.has_time) {
    request.fail("this does not look like the output of 'perf script': it has neither times nor frames");
  }
  if (request.options.is_given("event") && !found.layout.has_event) {
    request.fail(
        "an event is chosen, but the samples do not name theirs; add event to the fields of 'perf script "
        "-F'");
  }
  dialect.may_be_cut_at_127 = found.deepest_chain <= default_max_stack;

  dialect.times_are_gaps = are_times_gaps(found.samples);
  if (dialect.times_are_gaps)
    request.notes.remark(
        "the times are the gaps that --deltatime prints, so only the order of the samples is read");

  Source source{
      .name = request.name,
      .timing = found.layout.has_time && !dialect.times_are_gaps ? Timing::clock : Timing::sequence};
  const bool is_off_cpu = plain_event_name(dialect.event) == "offcpu-time";
  // Each offcpu-time record is the total of many waits.
  if (is_off_cpu) source.event.counting = Counting::records;
  if (found.layout.has_time && std::ranges::none_of(found.samples, &Header::has_usable_time) &&
      (is_off_cpu || !found.samples.empty()))
    source.timing = Timing::none;
  dialect.has_clock = source.timing == Timing::clock;
  dialect.has_one_sample = found.samples.size() == 1;
  settle_period(request, found, dialect, source);
  source.event.name = plain_event_name(dialect.event);
  Contents contents{
      .format = "perf", .sources = {source}, .origin = origin_in_comments(request.head.lines())};
  if (dialect.sums_periods) {
    contents.metrics.push_back({source.event.name.empty() ? "period" : source.event.name,
                                is_clock_event(dialect.event) || is_off_cpu ? "nanoseconds" : ""});
    contents.default_metric = 1;
  }
  return {contents, make_reader(dialect)};
}

}  // namespace
}  // namespace stackpipe::perf

stackpipe::ReaderType stackpipe::perf_reader() {
  return {
      .about = {.name = "perf",
                .summary = "perf.data, or the text of 'perf script' with any choice of fields",
                .example = "perf: {path: perf.data, event: cycles}",
                .options =
                    {{.name = "event",
                      .help = "The one event to read. Without it, the default metric is perf.data's CPU time "
                              "or else its first event, and the first event in a text."},
                     {.name = "inline",
                      .type = OptionType::flag,
                      .help = "Whether perf.data's inlined functions become frames. By default they do for "
                              "--call-graph dwarf only."},
                     symbol_path_option(),
                     {.name = "via",
                      .type = OptionType::choice,
                      .default_value = "stackpipe",
                      .help = "What decodes perf.data. Hardware traces and LBR call stacks always go through "
                              "'perf script'.",
                      .choices = {"stackpipe", "perf"}},
                     frequency_option(),
                     max_gap_option()}},
      .sniff = perf::sniff,
      .open = perf::open,
      .prepare_input = perf::prepare_input,
      .companions = perf_data::companions_of,
      .sample =
          "app 7 1.000: 1000 cycles:\n\t4a1 parse+0x10 (/bin/app)\n\t3f0 main+0x20 (/bin/app)\n\n"
          "app 7 1.001: 1000 cycles:\n\t3f8 main+0x28 (/bin/app)\n\n"};
}
