#include "readers/pprof/report_text.hpp"

#include <fmt/core.h>

#include <set>

#include "core/error.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe::pprof {

namespace {

/// A sample type as a metric, with times in nanoseconds and sizes in bytes.
struct SampleType {
  Metric metric;
  std::int64_t scale = 1;  ///< Converts a value from the type's own unit to the metric's.
};

SampleType sample_type(std::string_view name, std::string_view unit) {
  if (const auto scale = nanoseconds_in(unit)) return {{std::string(name), "nanoseconds"}, *scale};
  if (const auto scale = bytes_in(unit)) return {{std::string(name), "bytes"}, *scale};
  return {{std::string(name), std::string(unit == "count" || unit == name ? "" : unit)}};
}

}  // namespace

Contents merged_contents(const OpenRequest& request, std::string format, const std::vector<Metric>& metrics) {
  Contents contents{.format = std::move(format),
                    .sources = {{.name = request.name, .event = {.counting = Counting::records}}}};
  for (const Metric& metric : metrics) {
    if (metric == Metric::samples()) {
      contents.sources[0].event.counting = Counting::samples;
      contents.default_metric = 0;
    } else {
      contents.default_metric = contents.metrics.size();
      contents.metrics.push_back(metric);
    }
  }
  return contents;
}

TypedContents typed_contents(const OpenRequest& request, std::string format,
                             const std::vector<std::pair<std::string_view, std::string_view>>& types,
                             std::string_view default_type, const std::vector<bool>& is_negative) {
  request.limits.metrics.check(types.size());
  if (default_type.empty() ||
      std::ranges::none_of(types, [&](const auto& type) { return type.first == default_type; }))
    default_type = types.back().first;
  std::set<std::string> negative;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (is_negative[i]) negative.emplace(types[i].first);
  }
  const Signs signs = settle_signs(request, negative, std::string(default_type));
  std::vector<Metric> metrics;
  for (const auto& [name, unit] : types) {
    const Metric metric = sample_type(name, unit).metric;
    if (std::ranges::find(metrics, metric) != metrics.end())
      request.fail("the profile has two sample types called " + in_quotes(name));
    if (!signs.left_out.contains(metric.name)) metrics.push_back(metric);
  }
  TypedContents typed{merged_contents(request, std::move(format), metrics), {}, signs};
  for (const auto& [name, unit] : types) {
    const SampleType type = sample_type(name, unit);
    const auto place = static_cast<std::size_t>(std::ranges::find(typed.contents.metrics, type.metric) -
                                                typed.contents.metrics.begin());
    typed.columns.push_back({signs.left_out.contains(type.metric.name) ? std::nullopt : std::optional(place),
                             type.scale, type.metric.name});
    if (name == default_type) typed.contents.default_metric = place;
  }
  return typed;
}

void TypedContents::add(Record record, std::array<ThreadId, 2> threads, std::span<const FrameId> frames,
                        std::span<const Int128> amounts, std::uint64_t records, Batch& out) {
  record.period = contents.sources[0].event.period;
  for (std::size_t side = 0; side < contents.sources.size(); ++side) {
    values.assign(contents.metrics.size(), Value{});
    bool has_amount = !signs.compares;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Column& column = columns[i];
      if (!column.metric) continue;
      if (amounts[i] < 0 && !signs.compares) {
        if (!signs.counts_as_zero) refuse_late_negative(contents.sources[0].name);
        out.tally({core_counter("negative"), printable(column.name)});
      }
      // A large amount is capped just past the largest total, so that the overflow is still reported.
      const Int128 amount =
          std::clamp<Int128>((side == 1 ? -amounts[i] : amounts[i]) * column.scale, 0, Int128{1} << 65);
      values[*column.metric] = Value::from_billionths(amount * billion);
      has_amount = has_amount || amount > 0;
    }
    if (contents.sources[0].event.counting == Counting::records) values[0] = Value::whole(records);
    record.thread = threads.at(side);
    if (has_amount) out.add(record, frames, {values.data(), values.size()});
  }
}

void apply_period(const PeriodType& type, Source& source) {
  const std::uint64_t period = type.period;
  const auto tick = nanoseconds_in(type.unit);
  // A period means CPU time by default, so that period type need not be stored.
  if (type.name != "cpu" || !tick || source.event.counting != Counting::samples)
    source.event.period_type = type;
  if (!tick || source.event.counting != Counting::samples || period == 0 ||
      period > static_cast<std::uint64_t>(INT64_MAX / *tick))
    return;
  source.event.period = static_cast<Time>(period) * *tick;
  source.event.period_origin = PeriodOrigin::stated;
}

std::string shown_name(std::string_view name) {
  return contains(name, "::") ? without_arguments(name) : std::string(name);
}

void take_source_place(std::string_view& text, FrameText& frame) {
  std::string_view rest = text;
  std::optional<std::uint32_t> line;
  for (int numbers = 0; numbers < 2; ++numbers) {
    const std::size_t colon = rest.rfind(':');
    const auto number = colon == npos ? std::nullopt : parse_integer<std::uint32_t>(rest.substr(colon + 1));
    if (!number) break;
    line = number;
    rest = rest.substr(0, colon);
  }
  // Names and paths may both hold spaces. An absolute path shows where it starts.
  const std::size_t gap = std::min(rest.find(" /"), rest.find_last_of(" \t"));
  if (!line || gap == npos) return;
  frame.line = *line;
  frame.file = rest.substr(gap + 1);
  text = trim_right(rest.substr(0, gap));
}

bool is_report_preamble(std::string_view line) {
  constexpr std::array<std::string_view, 20> starts{"File:",
                                                    "Build ID:",
                                                    "Type:",
                                                    "Time:",
                                                    "Duration:",
                                                    "Doc:",
                                                    "Showing ",
                                                    "Dropped ",
                                                    "Active filters:",
                                                    "focus=",
                                                    "ignore=",
                                                    "hide=",
                                                    "show=",
                                                    "show_from=",
                                                    "tagfocus=",
                                                    "tagignore=",
                                                    "tagshow=",
                                                    "taghide=",
                                                    "Fetching profile",
                                                    "Saved profile"};
  return std::ranges::any_of(starts, [&](auto start) { return trim_left(line).starts_with(start); });
}

bool is_amount(std::string_view word) {
  const auto quantity = parse_quantity(word);
  return quantity && std::all_of(quantity->unit.begin(), quantity->unit.end(), [](char c) {
           return is_letter(c) || static_cast<unsigned char>(c) >= 0x80;
         });
}

ReportText::ReportText(const OpenRequest& request, const std::string& format,
                       std::string_view (*first_amount)(std::string_view line), std::size_t preamble)
    : first_amount_(first_amount), symbols_(request.symbols), thread_(request.symbols.intern(ThreadText{})) {
  const Lines& lines = request.head.lines();
  std::string_view unit;
  for (std::size_t i = 0; i < lines.size() && unit.empty(); ++i) {
    if (std::string_view line = trim_left(lines[i]); type_name_.empty() && consume_prefix(line, "Type:"))
      type_name_ = trim(line);
    if (const auto amount = parse_quantity(first_amount(lines[i])); amount && i >= preamble)
      unit = amount->unit;
  }
  if (unit.empty() && type_name_.ends_with("space")) unit = "B";
  const Metric metric = sample_type(type_name_.empty() ? "value" : type_name_, unit).metric;
  unit_ = metric.unit;
  contents_ = merged_contents(request, format, {metric});
  std::set<std::string> negative;
  for (std::size_t i = preamble; i < lines.size(); ++i) {
    if (first_amount(lines[i]).starts_with('-')) negative.insert(metric.name);
  }
  signs_ = settle_signs(request, negative, metric.name);
  add_baseline(signs_, contents_);
  if (!unit_.empty()) request.notes.remark(format + " rounds its values; pprof -raw gives them exactly");
}

void ReportText::take_total(const Lines& head, std::string_view words) {
  for (std::size_t i = 0; i < head.size() && first_amount_(head[i]).empty(); ++i) {
    const std::size_t at = head[i].find(words);
    if (at == npos) continue;
    std::string_view rest = head[i].substr(at + words.size());
    std::string_view amount = take_word(rest);
    consume_suffix(amount, ",");
    // Amounts have at least two decimals, so each is off by at most 0.5%, and so is the total. The total of a
    // difference is not the sum of its amounts, so it is not checked.
    if (const auto total = value_of(amount); total && !signs_.compares && !signs_.counts_as_zero)
      contents_.stated_total = {total->size, unit_.empty() ? type_name_ : unit_, unit_.empty() ? 0 : 0.01};
  }
}

bool ReportText::is_preamble(std::string_view line) const {
  line = trim_left(line);
  if (std::string_view type = line; consume_prefix(type, "Type:") && trim(type) != type_name_) {
    throw RunError(fmt::format("{}: it holds reports of both {} and {}, which cannot be added up",
                               printable(contents_.sources[0].name), in_quotes(type_name_),
                               in_quotes(trim(type))));
  }
  return is_blank_or_comment(line) || is_report_preamble(line);
}

std::optional<ReportText::Amount> ReportText::value_of(std::string_view amount) const {
  const bool is_negative = consume_prefix(amount, "-");
  const auto quantity = parse_quantity(amount);
  if (!quantity || quantity->number.billionths < 0) return std::nullopt;
  if (quantity->number.billionths == 0) return Amount{};
  const SampleType type = sample_type("", quantity->unit);
  if (type.metric.unit != unit_) return std::nullopt;
  if (type.scale == 1) return Amount{Value::from_billionths(quantity->number.billionths), is_negative};
  const auto whole = scale_to_whole(quantity->number, type.scale);
  return whole ? std::optional(Amount{Value::whole(static_cast<std::uint64_t>(*whole)), is_negative})
               : std::nullopt;
}

FrameId ReportText::frame_for(std::string_view text, FingerprintCache<FrameId>& known) const {
  text = trim(text);
  return known.get(Fingerprint::of(text), [&] {
    FrameText frame;
    frame.inlined = consume_suffix(text, " (inline)");
    consume_suffix(text, " (partial-inline)");
    if (text.size() > 17 && text[16] == ' ' && is_hex(text.substr(0, 16))) text.remove_prefix(17);
    take_source_place(text, frame);
    frame.name = text;
    return symbols_.intern(frame);
  });
}

void ReportText::add(std::uint64_t line, std::span<const FrameId> frames, LabelsId labels, Amount amount,
                     Batch& out) const {
  if (amount.is_negative && !signs_.compares) {
    if (!signs_.counts_as_zero) refuse_late_negative(contents_.sources[0].name);
    return out.tally({core_counter("negative"), printable(contents_.metrics.back().name)});
  }
  const std::array values{Value::whole(1), amount.size};
  out.count_toward_total(amount.size);
  out.add({.line = line,
           .thread = amount.is_negative ? symbols_.intern(in_baseline({})) : thread_,
           .labels = labels},
          frames, std::span(values).last(contents_.metrics.size()));
}

}  // namespace stackpipe::pprof
