#include <array>
#include <cstring>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/builtin.hpp"
#include "readers/folded/line.hpp"
#include "readers/folded/survey.hpp"
#include "readers/shared/counters.hpp"
#include "readers/shared/record_reader.hpp"

namespace stackpipe::folded {
namespace {

struct Dialect {
  Symbols& symbols;
  bool has_counts;
  bool counts_are_in_doubt;  ///< `has_counts` was guessed, and the lines do not all agree.
  bool is_padded;
  bool has_titles;
  DecimalMark decimal_mark;
  bool counts_are_samples;
  std::optional<std::int64_t> nanoseconds_a_count;  ///< Set if the counts are durations.
  Time period;
  ThreadId thread;
  std::optional<ThreadId> baseline_thread;  ///< Set if each line starts its counts with the baseline's.
};

std::size_t shared_prefix(std::string_view a, std::string_view b) {
  const std::size_t most = std::min(a.size(), b.size());
  std::size_t size = 0;
  constexpr std::size_t step = 16;
  while (size + step <= most && std::memcmp(a.data() + size, b.data() + size, step) == 0) size += step;
  while (size < most && a[size] == b[size]) ++size;
  return size;
}

class Parser final : public RecordParser {
 public:
  explicit Parser(const Dialect& dialect) : dialect_(dialect) {}

  void parse(const Lines& lines, Batch& out) override {
    last_stack_ = {};
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string_view line = trim_left(lines[i]);
      if (line.empty()) continue;
      if (dialect_.has_counts) {
        parse_counted(lines, i, line, out);
      } else {
        parse_uncounted(i, line, out);
        if (lines.may_be_cut(i)) out.warn_of_open_line();
      }
    }
  }

 private:
  [[nodiscard]] std::optional<Decimal> count_in(std::string_view field) const {
    if (dialect_.decimal_mark == DecimalMark::point) {
      if (const auto plain = parse_decimal(field)) return plain;
    }
    return read_number(field).under(dialect_.decimal_mark);
  }

  void parse_counted(const Lines& lines, std::size_t index, std::string_view line, Batch& out) {
    const Fields fields = split_last_field(line);
    const bool is_like_comment = line.front() == '#';
    if (is_like_comment && is_remark(line)) return;
    if (dialect_.has_titles && reads_as_title(fields.stack)) return out.tally({counter("folded.title")});
    const auto count = count_in(fields.last);
    if (!count || count->billionths < 0) {
      if (is_like_comment) return;
      if (count) return out.skip(lines, index, "the count is negative");
      if (looks_like_count(fields.last)) return out.skip(lines, index, "the count is not a plain number");
      return out.skip(lines, index,
                      dialect_.counts_are_in_doubt
                          ? "no count at the end (if no line has one, set counts: false)"
                          : "no count at the end");
    }
    if (is_like_comment && line.starts_with("# ")) out.tally({counter("folded.like_comment")});
    if (dialect_.baseline_thread) {
      const Fields earlier = split_last_field(trim_right(fields.stack));
      const auto before = count_in(earlier.last);
      if (!before || before->billionths < 0)
        return out.skip(lines, index, "one count, where the first lines have two");
      add(index, trim_right(earlier.stack), *before, *dialect_.baseline_thread, out);
      return add(index, trim_right(earlier.stack), *count, dialect_.thread, out);
    }
    const bool is_padded = dialect_.is_padded || fields.stack.ends_with('\t');
    add(index, is_padded ? trim_right(fields.stack) : fields.stack, *count, dialect_.thread, out);
  }

  void parse_uncounted(std::size_t index, std::string_view line, Batch& out) {
    if (line.front() == '#' && (line.starts_with("# ") || !contains(line, ";"))) return;
    if (dialect_.counts_are_in_doubt && looks_like_count(split_last_field(line).last))
      return out.skip(
          index,
          "it ends in a count, and the first lines do not (if that is part of a name, set counts: false)",
          line);
    add(index, line, Decimal{billion, false}, dialect_.thread, out);
  }

  void add(std::size_t index, std::string_view stack, const Decimal& count, ThreadId thread, Batch& out) {
    if (count.billionths == 0 && !count.rounded) return;
    split_frames(stack);
    Record record{.line = index, .period = dialect_.period, .thread = thread};
    if (dialect_.counts_are_samples) return out.add(record, frames_, std::array{out.to_value(count)});
    if (dialect_.nanoseconds_a_count)
      record.period = scale_to_whole(count, *dialect_.nanoseconds_a_count).value_or(INT64_MAX);
    out.add(record, frames_, std::array{Value::whole(1), out.to_value(count)});
  }

  /// Fills `frames_`. Adjacent lines share most frames, sorted or not, and those are not looked up again.
  void split_frames(std::string_view stack) {
    if (stack == "[empty]") stack = {};
    const std::size_t shared = shared_prefix(stack, last_stack_);
    while (!frame_ends_.empty() && frame_ends_.back() >= shared) frame_ends_.pop_back();
    frames_.resize(frame_ends_.size());
    for (std::size_t start = frame_ends_.empty() ? 0 : frame_ends_.back() + 1; start < stack.size();) {
      const std::size_t end = std::min(stack.find(';', start), stack.size());
      const std::string_view name = stack.substr(start, end - start);
      frames_.push_back(known_.get(Fingerprint::of(name), [&] {
        return dialect_.symbols.intern(frame_by_mark(name.empty() ? "[unknown]" : name));
      }));
      frame_ends_.push_back(end);
      start = end + 1;
    }
    last_stack_ = stack;
  }

  Dialect dialect_;
  FingerprintCache<FrameId> known_;
  std::string_view last_stack_;
  std::vector<FrameId> frames_;
  std::vector<std::size_t> frame_ends_;
};

/// Austin, a Python profiler, names itself and its mode in leading comments. Returns "" for other files.
std::string unit_stated_by_austin(const OpenRequest& request) {
  const Lines& lines = request.head.lines();
  bool is_austin = false;
  std::string_view mode;
  for (std::size_t i = 0; i < lines.size() && is_blank_or_comment(lines[i]); ++i) {
    std::string_view line = trim_left(lines[i]);
    is_austin = is_austin || line.starts_with("# austin:");
    if (consume_prefix(line, "# mode:")) mode = trim(line);
  }
  if (!is_austin) return "";
  if (mode == "full")
    request.fail("Austin's full mode has three numbers for each stack; record without --full");
  return mode == "memory" ? "bytes" : "us";
}

bool is_comparison(const OpenRequest& request, const Survey& found) {
  const Options& options = request.options;
  if (options.is_given("two_counts")) return options.flag("two_counts");
  if (options.is_given("counts") && !options.flag("counts")) return false;
  if (found.columns == CountColumns::in_doubt)
    request.fail(
        "lines of it end in two numbers, and the first may be a baseline's count or the end of a name; set "
        "the reader's option two_counts to true or false");
  return found.columns == CountColumns::two;
}

OpenedInput open(const OpenRequest& request) {
  while (request.head.lines().size() == 0 && request.head.grow()) {
  }
  const Survey found = survey(request.head);
  const Options& options = request.options;
  const std::string austin_unit = options.is_given("unit") ? "" : unit_stated_by_austin(request);
  const std::string& unit = austin_unit.empty() ? options.text("unit") : austin_unit;
  Source source{.name = request.name, .timing = Timing::sequence};
  const bool compares = is_comparison(request, found);
  const bool has_frequency = apply_frequency(options, source);
  const Dialect dialect{
      .symbols = request.symbols,
      .has_counts = options.is_given("counts") ? options.flag("counts") : found.has_counts,
      .counts_are_in_doubt = !options.is_given("counts") && found.mostly_lacks_counts,
      .is_padded = found.is_padded,
      .has_titles = options.is_given("titles") && options.flag("titles"),
      .decimal_mark = found.decimal_mark,
      .counts_are_samples = unit.empty() || unit == "samples",
      .nanoseconds_a_count = has_frequency ? std::nullopt : nanoseconds_in(unit),
      .period = source.event.period,
      .thread = request.symbols.intern(ThreadText{}),
      .baseline_thread = compares
                             ? std::optional(request.symbols.intern(ThreadText{.source = id_at<SourceId>(1)}))
                             : std::nullopt};

  Contents contents{.format = "folded", .sources = {}};
  if (!dialect.counts_are_samples) {
    contents.metrics.push_back({"weight", unit});
    contents.default_metric = 1;
    // Austin prints each sample on a line of its own.
    if (austin_unit.empty()) source.event.counting = Counting::records;
    if (dialect.nanoseconds_a_count) source.event.period_origin = PeriodOrigin::stated;
  } else if (unit.empty() && dialect.has_counts && found.counts_like_periods) {
    source.event.counting = Counting::unknown;
    contents.count_doubt =
        "the counts look like perf periods, so the number of samples is unknown; set the reader's unit, "
        "such as ns, cycles or samples";
  }
  if (found.looks_merged && !options.flag("ordered")) {
    contents.order_doubt =
        "no stack repeats, so the file looks merged and its order is not time; if it is, set ordered: true";
  }

  if (!found.likely_title.empty() && dialect.has_counts && !options.is_given("titles"))
    request.fail(
        "the line " + in_quotes(found.likely_title) +
        " may be a title, or a stack and its count; set the reader's option titles to true or false");
  contents.sources.assign(compares ? 2 : 1, source);
  contents.sources.back().is_baseline = compares;
  return {contents, std::make_unique<DialectReader<Parser, Dialect>>(dialect)};
}

}  // namespace
}  // namespace stackpipe::folded

stackpipe::ReaderType stackpipe::folded_reader() {
  return {
      .about =
          {.name = "folded",
           .aliases = {"collapsed"},
           .summary = "Folded stacks such as 'main;parse 12', from py-spy, async-profiler and others",
           .example = "folded: {path: app.folded, frequency: 100}",
           .options = {frequency_option(),
                       {.name = "unit",
                        .help =
                            "What the counts are, if not samples: ns, ms, bytes, cycles or any other word."},
                       {.name = "ordered",
                        .type = OptionType::flag,
                        .default_value = "false",
                        .help = "The lines are in time order, even though no stack repeats."},
                       {.name = "counts",
                        .type = OptionType::flag,
                        .help = "Whether lines end in a count. Needed only where they have none and names "
                                "end in numbers."},
                       {.name = "titles",
                        .type = OptionType::flag,
                        .help = "Whether lines such as 'Top stacks for March 2026' are titles, to be left "
                                "out. Needed only where there is one."},
                       {.name = "two_counts",
                        .type = OptionType::flag,
                        .help = "Whether each line has a baseline's count before its own. Needed only where "
                                "the first of two numbers may be the end of a name."}}},
      .sniff = folded::sniff,
      .open = folded::open,
      .sample = "main;parse 12\nmain;render 30\nmain;parse 3\n",
      .may_hold_baseline = true,
      .is_own_output = [](const Head& head) {
        return folded::survey(head).is_sorted ? Likeness::possible : Likeness::none;
      }};
}
