#include "readers/partial/version1.hpp"

// Throughout, the items in braces are read from left to right.
namespace stackpipe::version1 {
namespace {

/// Whether `sentence` is `wording` with some details in place of {0} and {1}. If so, `tally` has them.
bool match_wording(std::string_view wording, std::string_view sentence, Tally& tally) {
  const std::size_t first = wording.find("{0}");
  if (first == npos) return wording == sentence;
  const std::size_t second = wording.find("{1}");
  if (!consume_prefix(sentence, wording.substr(0, first)) ||
      !consume_suffix(sentence, wording.substr((second != npos ? second : first) + 3)))
    return false;
  if (second != npos) {
    const std::string_view between = wording.substr(first + 3, second - first - 3);
    const std::size_t at = sentence.find(between);
    if (at == npos) return false;
    tally.second_detail = sentence.substr(at + between.size());
    sentence = sentence.substr(0, at);
  }
  tally.detail = sentence;
  return true;
}

/// Version 1 stored sentences in place of codes. A counter that is reworded needs its first wording here.
std::string_view first_wording(const Counter& counter) {
  static const std::map<std::string_view, std::string_view> reworded{
      {"call.late_events", "with events after its trace_end, which were read all the same"},
      {"call.unfinished", "without an end, closed at the end of the trace and marked unfinished"},
      {"call.overlapping", "cut short at the end of the call that it starts in"},
      {"chrome.samples", "outside traceEvents; only B, E and X events are read"},
      {"samples.unknown_key", "with the unknown key {0}, which was passed over"},
      {"samples.late_time", "with a 'ts' that was passed over, as the first records have none"}};
  const auto found = reworded.find(counter.code);
  return found != reworded.end() ? found->second : counter.wording;
}

Tally read_tally(Decoder& in, Counters counters) {
  const bool is_left_out = in.number() == 0;
  const std::string noun = printable(in.text());
  const std::string sentence = printable(in.text());
  // The readers' counters come last, and are more specific than those for plugins.
  for (auto counter = counters.rbegin(); counter != counters.rend(); ++counter) {
    const Counter& known = **counter;
    Tally tally{&known};
    if ((known.kind == Counter::Kind::left_out) == is_left_out &&
        known.kind != Counter::Kind::negative_values && known.noun == noun &&
        match_wording(first_wording(known), sentence, tally))
      return tally;
  }
  return {is_left_out ? core_counter("version1.left_out") : core_counter("version1.warning"), noun, sentence};
}

Report::Input read_input(Decoder& in) {
  Report::Input input{read_text(in), read_text(in), read_value(in), in.number(), in.number(), in.number()};
  input.threads = in.number();
  input.reader = in.number();
  input.is_baseline = in.number() != 0;
  input.is_piece = in.number() != 0;
  read_list(in, [&] { input.thread_keys.insert(in.number()); });
  if (input.is_piece) {
    read_list(in, [&] {
      const std::uint64_t offset = in.number();
      input.range_edges[offset] = static_cast<std::int64_t>(in.number());
    });
  }
  return input;
}

}  // namespace

Value read_value(Decoder& in) {
  const Value value = Value::from_billionths(static_cast<Int128>(in.wide()));
  Decoder::require(value >= Value{} && value <= Value::largest());
  return value;
}

void read_report(Decoder& in, Counters counters, Report& report) {
  read_list(in, [&] { report.inputs.push_back(read_input(in)); });
  read_list(in, [&] { report.unreadable.push_back({read_text(in), read_text(in), in.number()}); });
  read_list(in, [&] { report.first_skipped.push_back({read_text(in), in.number(), read_text(in)}); });
  read_list(in, [&] {
    const Tally tally = read_tally(in, counters);
    report.tallies[tally] += in.number();
  });
  read_list(in, [&] { report.notes.remarks.push_back(read_text(in)); });
  read_list(in, [&] { report.notes.warnings.push_back(read_text(in)); });
}

void read_partial_head(Decoder& in, Counters counters, History& history, Contents& contents) {
  contents.metrics.clear();
  read_list(in, [&] { contents.metrics.push_back({read_text(in), read_text(in)}); });
  contents.default_metric = in.number();
  read_list(in, [&] {
    contents.sources.push_back(
        {.name = read_text(in),
         .event = {.counting = id_at<Counting>(in.number()), .period = static_cast<Time>(in.number())}});
    contents.sources.back().event.name = in.text();
  });
  if (in.number() == 0) history.labels = {};
  read_list(in, [&] { history.labels.keys.push_back(read_text(in)); });
  read_report(in, counters, history.report);
}

FrameText read_partial_frame(Decoder& in) {
  return {in.text(),
          in.text(),
          in.text(),
          static_cast<std::uint32_t>(in.number()),
          id_at<CodeKind>(in.number_below(3)),
          in.number() != 0};
}

}  // namespace stackpipe::version1
