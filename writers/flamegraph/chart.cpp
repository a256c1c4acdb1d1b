// Flame charts. The file holds the samples, so that its script can draw any stretch of time in detail.

#include <fmt/core.h>

#include <cmath>

#include "core/report/report.hpp"
#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "writers/flamegraph/lanes.hpp"
#include "writers/flamegraph/pictures.hpp"
#include "writers/flamegraph/svg.hpp"
#include "writers/shared/markup.hpp"
#include "writers/viewer/packing.hpp"

namespace stackpipe::flamegraph {
namespace {

constexpr std::string_view chart_script =
#include "writers/flamegraph/script/chart.js.inc"
    ;

// The script gets these from the packed data.
constexpr std::size_t open_lanes = 12;     ///< The threads whose frames are drawn.
constexpr std::size_t most_lanes = 200;    ///< The threads that get a heading.
constexpr std::uint32_t most_rows = 1200;  ///< The rows that the open threads share.
constexpr double least_cell_pixels = 8;

/// Samples that have only an order are laid end to end, each as wide as its value.
viewer::Axis axis_for(const WriterContext& context) {
  if (std::ranges::all_of(context.profile.sources, viewer::has_real_time)) return {};
  // A power of ten keeps the axis' steps round, and this one keeps positions exact in JavaScript.
  const double total = std::max(1e-9, context.reading->totals[context.metric].value.to_double());
  return {.metric = context.metric, .length_of_one = std::pow(10, 11 - std::ceil(std::log10(total)))};
}

class ChartWriter final : public Writer {
 public:
  explicit ChartWriter(const WriterContext& context)
      : context_(context),
        axis_(axis_for(context)),
        samples_(context.profile, {.root = "none", .has_lines = false}, axis_) {}

  void write(const Sample& sample) override { samples_.add(sample); }

  void finish() override {
    table_ = samples_.finish(context_.jobs);
    const Lanes lanes(table_, context_.metric);
    duration_ = static_cast<double>(lanes.duration());
    const std::span<const Lane> shown =
        std::span(lanes.all()).first(std::min(most_lanes, lanes.all().size()));
    const std::span<const Lane> open = shown.first(std::min(open_lanes, shown.size()));
    const double cell_pixels = std::max(least_cell_pixels, least_share_in(context_.options) * pixels_);
    const Time slice = std::max<Time>(1, table_.slice_length);
    step_ = slice * round_step(2.5 * cell_pixels * duration_ / pixels_ / static_cast<double>(slice));
    const bool is_exact = table_.slice_length == 0 && std::ranges::all_of(open, [&](const Lane& lane) {
                            return static_cast<double>(lane.rows.size()) <= pixels_ / 2;
                          });

    std::vector<std::vector<Span>> spans(shown.size());
    std::vector<std::vector<Value>> activities;
    std::vector<std::int64_t> tops{1};
    for (std::size_t i = 0; i < shown.size(); ++i) {
      if (i < open.size())
        spans[i] = readable_spans(lanes, shown[i], is_exact ? 0 : step_,
                                  most_rows / static_cast<std::uint32_t>(open.size()));
      tops.push_back(tops.back() + 1 +
                     (spans[i].empty() ? 0 : std::ranges::max(spans[i], {}, &Span::depth).depth + 1));
      highest_ =
          std::max(highest_, std::ranges::max(activities.emplace_back(lanes.activity(shown[i], step_))));
    }
    Svg svg(context_,
            {.title = "Flame chart", .caption = caption(lanes.all(), is_exact), .rows = tops.back()});
    draw_axis(svg);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      const Label title(shown[i].title + ": " + spell_(shown[i].value), false);
      svg.write(
          {title, "", 0, 1, tops[i], "", R"( class="lane")", activity_path(activities[i], svg, tops[i])});
      for (const Span& span : spans[i]) draw(span, tops[i] + 1, svg);
    }
    const auto looks_of = [&](const viewer::PageTree::Entry& entry) {
      return viewer::EntryLooks{colour_of(entry)};
    };
    svg.finish(viewer::Packer(table_).finish(context_, looks_of,
                                             {{"lengthOfOne", axis_.length_of_one},
                                              {"legend", palette_.legend},
                                              {"hasEstimatedStacks", context_.profile.has_estimated_stacks()},
                                              {"shape", Json::object({{"openLanes", open_lanes},
                                                                      {"mostLanes", most_lanes},
                                                                      {"mostRows", most_rows},
                                                                      {"cellPixels", cell_pixels}})}}),
               chart_script);
  }

 private:
  /// Rows in which no bar has room for a name would be mostly blank, so a grey bar stands for them until a
  /// zoom.
  [[nodiscard]] std::vector<Span> readable_spans(const Lanes& lanes, const Lane& lane, Time resolution,
                                                 std::uint32_t rows) const {
    constexpr double label_pixels = 40;
    std::uint32_t labelled = 0;
    for (const Span& span : lanes.spans(lane, resolution, rows)) {
      if (static_cast<double>(span.to - span.from) >= label_pixels * duration_ / pixels_)
        labelled = std::max(labelled, span.depth + 1);
    }
    return lanes.spans(lane, resolution, std::min(rows, labelled + 3));
  }

  [[nodiscard]] std::string position_in_words(Time position) const {
    if (!axis_.metric) return format_duration(static_cast<double>(position));
    return spell_(Value::whole(1).scaled(static_cast<double>(position) / axis_.length_of_one));
  }

  [[nodiscard]] std::string caption(const std::vector<Lane>& lanes, bool is_exact) const {
    Value total;
    for (const Lane& lane : lanes) total += lane.value;
    std::string text = total_in_words(total, context_) + " in " + count_of(lanes.size(), "thread");
    if (lanes.size() > most_lanes) text += fmt::format(", of which the busiest {} are listed", most_lanes);
    if (axis_.metric) text += " · in order, without times";
    if (!is_exact) text += " · each " + position_in_words(step_) + " shows the calls that have most of it";
    return palette_.legend.empty() ? text : text + " · " + palette_.legend;
  }

  void draw_axis(const Svg& svg) const {
    const Time step = round_step(duration_ * 250 / pixels_);
    context_.out << R"(<g class="axis">)";
    for (Time time = 0; static_cast<double>(time) < duration_; time += step) {
      context_.out << fmt::format(R"(<path d="M{:.2f} {}v14"/><text x="{:.2f}" y="{}">{}</text>)",
                                  svg.x_of(share_of(time)), svg.y_of(0), svg.x_of(share_of(time)) + 4,
                                  svg.y_of(0) + 11, time == 0 ? "0" : xml_text(position_in_words(time)));
    }
    context_.out << "</g>\n";
  }

  /// Draws how much a thread did over time, as bars inside its heading.
  [[nodiscard]] std::string activity_path(const std::vector<Value>& values, const Svg& svg,
                                          std::int64_t row) const {
    std::string path;
    for (Time time = 0; const Value value : values) {
      const double left = svg.x_of(share_of(time));
      const double right = svg.x_of(std::min(1.0, share_of(time += step_)));
      if (value.is_zero()) continue;
      path += fmt::format("M{:.1f} {}v-{:.1f}H{:.1f}V{}z", left, svg.y_of(row + 1) - 1,
                          std::max(1.0, (row_height - 1) * value.share_of(highest_)), right,
                          svg.y_of(row + 1) - 1);
    }
    return R"(<path d=")" + path + R"("/>)";
  }

  void draw(const Span& span, std::int64_t top, Svg& svg) const {
    const viewer::PageTree::Entry* const entry = span.entry ? &table_.tree.entries[*span.entry] : nullptr;
    const Label label(entry != nullptr ? entry->name.name : "(more calls)");
    svg.write({label,
               fmt::format("{}, from {} to {}", spell_(span.value), position_in_words(span.from),
                           position_in_words(span.to)),
               share_of(span.from), share_of(span.to), top + span.depth,
               entry != nullptr ? colour_of(*entry) : "", entry != nullptr ? "" : R"( class="narrow")"});
  }

  [[nodiscard]] std::string colour_of(const viewer::PageTree::Entry& entry) const {
    return palette_.colour_of(entry.frame ? context_.profile.symbols.frame(*entry.frame)
                                          : FrameText{entry.name.name});
  }

  [[nodiscard]] double share_of(Time time) const { return static_cast<double>(time) / duration_; }

  WriterContext context_;
  viewer::Axis axis_;
  viewer::SampleTableBuilder samples_;
  const Palette& palette_ = palette_in(context_.options);
  AmountFormat spell_{unit_in(context_)};
  double pixels_ = context_.options.number("width") - 2 * margin;
  viewer::SampleTable table_;
  double duration_ = 1;
  Time step_ = 1;
  Value highest_;  ///< The most that any thread did in one step.
};

}  // namespace

std::unique_ptr<Writer> make_chart(const WriterContext& context) {
  return std::make_unique<ChartWriter>(context);
}

}  // namespace stackpipe::flamegraph
