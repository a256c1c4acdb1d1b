#include <utility>

#include "core/model/pacing.hpp"
#include "core/text/units.hpp"
#include "filters/builtin.hpp"
#include "filters/shared/cutting.hpp"
#include "filters/shared/side.hpp"

namespace stackpipe {
namespace {

class TimeRange final : public Filter {
 public:
  TimeRange(const Options& options, const ProfileTables& profile)
      : from_(parse_duration(options.text("from")).value()),
        to_(options.is_given("to") ? parse_duration(options.text("to")).value() : endless),
        is_absolute_(options.flag("absolute")),
        inverts_(options.flag("invert")),
        side_(options),
        sequence_times_(profile) {}

  void push(const Sample& sample, Outlet& out) override {
    auto& thread = sequence_times_.of(sample.thread);
    const Source& source = *thread.source;
    if (!side_.has(source)) return out.pass(sample, sample.stack);
    const Int128 length = std::min<Int128>(length_of(sample, source), INT64_MAX);
    const Int128 start = source.timing == Timing::clock
                             ? Int128{sample.time} - (is_absolute_ ? 0 : source.earliest)
                             : std::exchange(thread.state, thread.state + length);
    if (length > 0 && !sample.is_gap && (is_stretch(sample) || sample.count() > Value::whole(1))) {
      return divide(sample, source, start, length, out);
    }
    hand_on(sample, start >= from_ && start < to_, out);
  }

  [[nodiscard]] bool has_matched() const override { return has_matched_; }

 private:
  static constexpr Int128 endless = Int128{1} << 100;

  /// Whether the sample is part of a call or is a wait. Both can be cut at any nanosecond.
  static bool is_stretch(const Sample& sample) { return sample.is_call_log || sample.is_wait; }

  void hand_on(const Sample& sample, bool is_inside, Outlet& out) {
    has_matched_ = has_matched_ || (is_inside && !sample.is_gap);
    if (is_inside == inverts_) return out.drop(sample);
    out.pass(sample, sample.stack);
  }

  /// Splits a sample at the range's edges: exactly for a call or a wait, and between samples for a run.
  void divide(const Sample& sample, const Source& source, Int128 start, Int128 length, Outlet& out) {
    const auto edge = [&](Int128 time) {
      return cut_position(time - start, length, is_stretch(sample), sample.count());
    };
    const std::array<Int128, 4> edges{0, edge(from_), edge(to_), length};
    for (std::size_t i = 0; i < 3; ++i) {
      if (edges[i] == edges[i + 1]) continue;
      Sample piece = sample;
      piece.squares = {};
      if (source.timing == Timing::clock)
        piece.time = static_cast<Time>(std::min<Int128>(sample.time + edges[i], INT64_MAX));
      for (Value& value : piece.values)
        value = portion(value, edges[i + 1], length) - portion(value, edges[i], length);
      if (is_stretch(sample)) {
        piece.period = static_cast<Time>(edges[i + 1] - edges[i]);
        piece.values[0] = i == 1 || edges[1] == edges[2] ? sample.count() : Value{};
      }
      hand_on(piece, i == 1, out);
    }
  }

  Int128 from_;
  Int128 to_;
  bool is_absolute_;
  bool inverts_;
  Side side_;
  PerThread<Int128> sequence_times_;
  bool has_matched_ = false;
};

void check_range(const Options& options) {
  if (!options.is_given("from") && !options.is_given("to"))
    options.reject("time_range needs from, to or both");
  if (options.is_given("to") && parse_duration(options.text("to")) <= parse_duration(options.text("from"))) {
    options.reject("to must be after from", "to");
  }
}

OptionSpec moment_option(const std::string& name, const std::string& default_value, const std::string& help) {
  return {.name = name,
          .default_value = default_value,
          .help = help,
          .accepts = [](std::string_view text) { return parse_duration(text).has_value(); },
          .form = "a duration such as 1.5s"};
}

}  // namespace

FilterType time_range_filter() {
  return {
      .about = {.name = "time_range",
                .summary = "Keeps only a stretch of time",
                .example = "time_range: {from: 2s, to: 2.5s}",
                .options = {moment_option("from", "0s", "Where it starts, after the input's first sample."),
                            moment_option("to", "", "Where it ends. A sample at this very time is dropped."),
                            {.name = "absolute",
                             .type = OptionType::flag,
                             .default_value = "false",
                             .help = "Both are times as the input gives them."},
                            {.name = "invert",
                             .type = OptionType::flag,
                             .default_value = "false",
                             .help = "Keep all the other time."},
                            Side::option()},
                .check = check_range},
      .needs = always({.order = Order::per_thread, .time = Needs::Time::relied_on}),
      .make = make_filter<TimeRange>,
      .advice_without_order = "use a recording that has times, or record only the stretch that you want"};
}

}  // namespace stackpipe
