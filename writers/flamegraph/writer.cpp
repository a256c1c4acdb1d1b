#include <fmt/core.h>

#include "core/text/units.hpp"
#include "writers/builtin.hpp"
#include "writers/flamegraph/svg.hpp"

namespace stackpipe::flamegraph {
namespace {

bool is_min_width(std::string_view text) {
  const std::optional<Quantity> width = parse_quantity(text);
  return width && width->number.billionths >= 0 && (width->unit.empty() || width->unit == "%") &&
         width->number.to_double() <= (width->unit.empty() ? 1'000'000 : 100);
}

/// The share of the total that a frame needs to be drawn.
double least_share_in(const Options& options) {
  const Quantity width = parse_quantity(options.text("min_width")).value_or(Quantity{});
  return width.number.to_double() / (width.unit.empty() ? options.number("width") - 2 * margin : 100);
}

class FlameGraphWriter final : public Writer {
 public:
  explicit FlameGraphWriter(const WriterContext& context)
      : context_(context),
        options_(context.options),
        names_(context.profile, options_),
        runs_(context, context.profile.has_baseline() && options_.text("layout") != "chart") {
    is_chart_ = options_.text("layout") == "chart";
    if (is_chart_ && std::ranges::count(context.profile.sources, Timing::none, &Source::timing) > 0) {
      context.notes.warn("the input has no time order, so the flame chart shows merged stacks");
      is_chart_ = false;
    }
    if (options_.text("layout") != "chart") require_equal_periods(context);
    const LayoutSettings settings{.metric = context.metric,
                                  .least_share = least_share_in(options_),
                                  .reverse = options_.flag("reverse"),
                                  .widest_first = options_.text("sort") == "width",
                                  .runs = runs_,
                                  .jobs = context.jobs};
    layout_ = (is_chart_ ? make_chart_layout : make_merged_layout)(context.profile, names_, settings);
  }

  void survey(const Sample& sample) override { layout_->survey(sample); }
  void write(const Sample& sample) override { layout_->add(sample); }

  void finish() override {
    const Boxes boxes = layout_->finish();
    layout_.reset();
    const Palette& palette = *std::ranges::find(palettes(), options_.text("palette"), &Palette::name);
    const Picture picture{
        .title = options_.is_given("title") ? options_.text("title")
                 : is_chart_                ? "Flame chart"
                                            : "Flame graph",
        .subtitle = subtitle(),
        .pipeline_hash = context_.pipeline_hash,
        .caption = (context_.profile.has_estimated_stacks() ? "Stacks are estimates · " : "") +
                   caption(boxes.all.front(), palette),
        .unit = unit(),
        .width = static_cast<int>(options_.integer("width")),
        .fits_window = !options_.is_given("width"),
        .root_on_top = options_.text("layout") != "flame",
        .palette = palette};
    write_svg(picture, boxes, context_.profile.symbols, names_, context_.jobs, context_.out);
  }

 private:
  /// Damage is reported in the subtitle, which unlike the caption stays visible while a frame is hovered.
  [[nodiscard]] std::string subtitle() const {
    const std::string& given = options_.text("subtitle");
    if (context_.damage.empty()) return given;
    return "Incomplete input: " + context_.damage + (given.empty() ? "" : " · " + given);
  }

  [[nodiscard]] std::string unit() const {
    return options_.is_given("count_name") ? options_.text("count_name")
                                           : context_.profile.unit_of(context_.metric);
  }

  [[nodiscard]] std::string caption(const Box& all, const Palette& palette) const {
    const std::string unit = this->unit();
    const std::string& metric = context_.profile.metrics[context_.metric].name;
    if (all.change) {
      const std::string from = runs_.scales_baseline() ? "The baseline is scaled"
                                                       : "From " + format_amount(all.change->first, unit);
      const std::string to = format_amount(all.change->second, unit);
      return fmt::format(
          "{} to {}{}{} · red: grew, blue: shrank, grey: within noise · each stack is as wide as it was at "
          "its widest",
          from, to, runs_.in_words().empty() ? "" : ", as ", runs_.in_words());
    }
    std::string text = format_amount(all.width, unit);
    if (context_.metric != 0 && unit != metric && !options_.is_given("count_name")) text += " of " + metric;
    if (is_chart_) text += " · each thread in time order, without its idle time";
    if (options_.flag("reverse")) text += " · reversed: from each function to its callers";
    return palette.legend.empty() ? text : text + " · " + palette.legend;
  }

  WriterContext context_;
  const Options& options_;
  StackNames names_;
  Runs runs_;
  bool is_chart_;
  std::unique_ptr<Layout> layout_;
};

void check(const Options& options) {
  check_comparison(options);
  if (options.text("layout") != "chart") return;
  if (options.flag("reverse")) options.reject("a chart is in time order, and cannot be reversed", "reverse");
  if (options.is_given("sort")) options.reject("a chart is in time order, and cannot be sorted", "sort");
  if (granularity_in(options) != Granularity::function)
    options.reject("a chart shows whole calls, and so takes no granularity", "granularity");
}

Needs needs_of(const Options& options) {
  if (options.text("layout") == "chart")
    return {.order = Order::per_thread, .survey = true, .time = Needs::Time::shown};
  Needs needs = needs_to_compare(options);
  needs.lines = granularity_in(options) != Granularity::function;

  return needs;
}

std::vector<OptionSpec> declare_options() {
  std::vector<std::string> palette_names;
  for (const Palette& palette : palettes()) palette_names.push_back(palette.name);
  return {{.name = "title", .help = "The heading.", .shapes_result = false},
          {.name = "subtitle", .help = "A line under the heading.", .shapes_result = false},
          {.name = "layout",
           .type = OptionType::choice,
           .default_value = "flame",
           .help = "Merged stacks growing up, the same growing down, or each thread in time order.",
           .choices = {"flame", "icicle", "chart"}},
          {.name = "reverse",
           .type = OptionType::flag,
           .default_value = "false",
           .help = "Start from the running functions, and show their callers."},
          {.name = "sort",
           .type = OptionType::choice,
           .default_value = "name",
           .help = "The order of a frame's callees.",
           .choices = {"name", "width"}},
          {.name = "palette",
           .type = OptionType::choice,
           .default_value = palette_names.front(),
           .help = "Colour by a hash of the name, by module, by kind (native, kernel, JIT, inlined), safely "
                   "for colour blindness, or in flamegraph.pl's hues for java, js, mem and io.",
           .choices = palette_names,
           .shapes_result = false},
          {.name = "width",
           .type = OptionType::integer,
           .default_value = "1200",
           .help = "In pixels. Unless it is given, a browser fits the graph to its window.",
           .least = 100,
           .most = 1'000'000,
           .shapes_result = false},
          {.name = "min_width",
           .default_value = "0.1",
           .help = "Frames narrower than this are drawn together, in grey.",
           .accepts = is_min_width,
           .form = "a number of pixels, or a share such as 0.5%"},
          {.name = "count_name",
           .help = "What the values are called, in place of the metric's unit. It does not convert them.",
           .shapes_result = false},
          root_option(),
          granularity_option(),
          compare_option(),
          normalize_option()};
}

}  // namespace
}  // namespace stackpipe::flamegraph

stackpipe::WriterType stackpipe::flamegraph_writer() {
  return {.about = {.name = "flamegraph",
                    .summary = "An interactive flame graph, icicle graph or flame chart in one SVG file",
                    .example = "flamegraph: {path: out/flame.svg, title: Checkout CPU, palette: kind}",
                    .options = flamegraph::declare_options(),
                    .check = flamegraph::check},
          .endings = {".svg"},
          .needs = flamegraph::needs_of,
          .make = [](const WriterContext& context) {
            return std::make_unique<flamegraph::FlameGraphWriter>(context);
          }};
}
