

#include "core/text/units.hpp"
#include "writers/builtin.hpp"
#include "writers/comparison/runs.hpp"
#include "writers/flamegraph/pictures.hpp"
#include "writers/flamegraph/svg.hpp"
#include "writers/shared/stack_names.hpp"

namespace stackpipe::flamegraph {
namespace {

bool is_min_width(std::string_view text) {
  const std::optional<Quantity> width = parse_quantity(text);
  return width && width->number.billionths >= 0 && (width->unit.empty() || width->unit == "%") &&
         width->number.to_double() <= (width->unit.empty() ? 1'000'000 : 100);
}

std::unique_ptr<Writer> make_writer(const WriterContext& context) {
  if (context.options.text("layout") != "chart") return make_graph(context);
  if (std::ranges::count(context.profile.sources, Timing::none, &Source::timing) == 0)
    return make_chart(context);
  context.notes.warn("the input has no time order, so the flame chart shows merged stacks");
  return make_graph(context);
}

void check(const Options& options) {
  check_comparison(options);
  if (options.text("layout") != "chart") return;
  if (options.flag("reverse")) options.reject("a chart is in time order, and cannot be reversed", "reverse");
  if (options.is_given("sort")) options.reject("a chart is in time order, and cannot be sorted", "sort");
  if (granularity_in(options) != Granularity::function)
    options.reject("a chart shows whole calls, and so takes no granularity", "granularity");
}

Needs needs_of(const Options& options) {
  if (options.text("layout") == "chart") return {.order = Order::per_thread, .time = Needs::Time::shown};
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
           .help = "Merged stacks growing up, the same growing down, or each thread along a time axis.",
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

double least_share_in(const Options& options) {
  const Quantity width = parse_quantity(options.text("min_width")).value_or(Quantity{});
  return width.number.to_double() / (width.unit.empty() ? options.number("width") - 2 * margin : 100);
}

const Palette& palette_in(const Options& options) {
  return *std::ranges::find(palettes(), options.text("palette"), &Palette::name);
}

std::string total_in_words(Value total, const WriterContext& context) {
  const std::string unit = unit_in(context);
  const std::string& metric = context.profile.metrics[context.metric].name;
  const bool names_metric = context.metric != 0 && unit != metric && !context.options.is_given("count_name");
  return format_amount(total, unit) + (names_metric ? " of " + metric : "");
}

}  // namespace stackpipe::flamegraph

stackpipe::WriterType stackpipe::flamegraph_writer() {
  return {.about = {.name = "flamegraph",
                    .summary = "An interactive flame graph, icicle graph or flame chart in one SVG file",
                    .example = "flamegraph: {path: out/flame.svg, title: Checkout CPU, palette: kind}",
                    .options = flamegraph::declare_options(),
                    .check = flamegraph::check},
          .endings = {".svg"},
          .needs = flamegraph::needs_of,
          .make = flamegraph::make_writer,
          .merges_threads = [](const Options& options) {
            return options.text("layout") != "chart" && !shows_thread_ids(options);
          }};
}
