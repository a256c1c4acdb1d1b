// Flame graphs and icicle graphs: the boxes of a Layout, with their figures and colours.

#include <fmt/core.h>
#include <tsl/robin_map.h>

#include "core/text/strings.hpp"
#include "core/threads/ordered_workers.hpp"
#include "writers/flamegraph/layout.hpp"
#include "writers/flamegraph/pictures.hpp"
#include "writers/flamegraph/svg.hpp"

namespace stackpipe::flamegraph {
namespace {

constexpr std::string_view graph_script =
#include "writers/flamegraph/script/graph.js.inc"
    ;

std::string percentage(double share) {
  return share < 0.01 ? format_share(share) : fixed(share, 1e4, 2) + '%';
}

std::string_view class_of(const Box& box) {
  if (box.kind == Box::Kind::all) return R"( class="all")";
  if (box.kind == Box::Kind::thread) return R"( class="thread")";
  return box.kind == Box::Kind::too_narrow ? R"( class="narrow")" : "";
}

class GraphWriter final : public Writer {
 public:
  explicit GraphWriter(const WriterContext& context)
      : context_(context),
        options_(context.options),
        names_(context.profile, options_),
        runs_(context, context.profile.has_baseline() && options_.text("layout") != "chart"),
        layout_(context.profile, names_, runs_,
                {.metric = context.metric,
                 .least_share = least_share_in(options_),
                 .reverse = options_.flag("reverse"),
                 .widest_first = options_.text("sort") == "width"}) {
    if (options_.text("layout") != "chart") require_equal_periods(context);
  }

  void write(const Sample& sample) override { layout_.add(sample); }

  void finish() override {
    const std::vector<Box> boxes = layout_.place();
    functions_ = layout_.function_changes();
    const Box& all = boxes.front();
    Svg svg(context_, {.title = "Flame graph",
                       .caption = caption(all),
                       .rows = std::ranges::max(boxes, {}, &Box::depth).depth + 1,
                       .highlights = highlights()});
    std::string index;
    const auto draw_boxes = [&] {
      for (const Box& box : boxes) draw(box, all, svg);
    };
    // A thread would cost a small graph more than it saves.
    run_both(boxes.size() > 1000 ? context_.jobs : 1, draw_boxes, [&] { index = layout_.search_index(); });
    svg.finish(index, graph_script);
  }

 private:
  [[nodiscard]] std::string caption(const Box& all) const {
    if (all.change) {
      const std::string from =
          runs_.scales_baseline() ? "The baseline is scaled" : "From " + spell_(all.change->before);
      return fmt::format(
          "{} to {}{}{} · red: grew, blue: shrank, grey: {} · each stack is as wide as the larger of its two "
          "values",
          from, spell_(all.change->after), runs_.in_words().empty() ? "" : ", as ", runs_.in_words(),
          runs_.knows_noise() ? "within noise" : "unchanged (the noise is not known)");
    }
    std::string text = total_in_words(all.width, context_);
    if (options_.flag("reverse")) text += " · reversed: from each function to its callers";
    return palette_.legend.empty() ? text : text + " · " + palette_.legend;
  }

  /// Lists the functions whose self cost changed most, and the largest that are on one side only.
  std::vector<Highlight> highlights() {
    std::vector<Highlight> lines;
    const auto add = [&](const std::string& heading, bool of_self, bool grew) {
      std::vector<std::pair<Value, NameId>> found;
      for (std::size_t i = 0; i < functions_.size(); ++i) {
        const auto [before, after] = of_self ? functions_[i].self : functions_[i].total;
        const auto [less, more] = grew ? std::pair(before, after) : std::pair(after, before);
        if (more > less && (of_self || less.is_zero())) found.emplace_back(more - less, id_at<NameId>(i));
      }
      const auto shown = found.begin() + std::min<std::ptrdiff_t>(3, std::ssize(found));
      std::ranges::partial_sort(found, shown, {}, [&](const auto& item) {
        return std::pair(Value{} - item.first, names_.text(item.second));
      });
      Highlight line{heading, {}};
      for (const auto& [amount, name] : std::span(found.begin(), shown))
        line.functions.emplace_back(
            names_.text(name),
            (grew ? "+" : "-") + spell_(amount) + (layout_.is_noise(name, of_self) ? " (noise)" : ""));
      if (!found.empty()) lines.push_back(std::move(line));
    };
    add("Grew most", true, true);
    add("Shrank most", true, false);
    add("New", false, true);
    add("Gone", false, false);
    return lines;
  }

  void draw(const Box& box, const Box& all, Svg& svg) {
    const Label& label = label_of(box);
    const FrameText frame = box.frame ? context_.profile.symbols.frame(*box.frame) : FrameText{label.shown};
    const bool is_all = box.kind == Box::Kind::all;
    std::string figures =
        box.change ? change_in_words(box, *box.change)
                   : spell_(box.width) + ", " + percentage(is_all ? 1 : box.width.share_of(all.width));
    if (frame.unfinished) figures += ", unfinished";
    if (!frame.module.empty()) (figures += ", in ") += base_name(frame.module);
    std::string attributes(class_of(box));
    if (all.change && box.change) {
      attributes += fmt::format(R"( data-before="{}" data-after="{}")",
                                fixed(box.change->before.share_of(all.change->before), 1e10, 10),
                                fixed(box.change->after.share_of(all.change->after), 1e10, 10));
    }
    svg.write({label, std::move(figures), box.start.share_of(all.width),
               is_all ? 1 : (box.start + box.width).share_of(all.width), box.depth,
               box.kind == Box::Kind::frame ? colour_of(box, frame) : "", std::move(attributes)});
  }

  /// A frame is called new or gone only if its function is so on all paths.
  [[nodiscard]] std::string change_in_words(const Box& box, const Sides& own) const {
    const auto in_words = [&](const Sides& sides, const std::string& change) {
      return fmt::format("from {} to {}, {}", spell_(sides.before), spell_(sides.after), change);
    };
    const std::string noise = box.is_noise ? ", within noise" : "";
    const Sides whole = box.kind == Box::Kind::frame ? functions_[index_of(box.name)].total : own;
    const std::string change = describe_change(whole.before, whole.after);
    if (whole.before == own.before && whole.after == own.after) return in_words(own, change) + noise;
    const std::string here = own.before.is_zero()  ? "from 0"
                             : own.after.is_zero() ? "-100.0%"
                                                   : describe_change(own.before, own.after);
    return "here " + in_words(own, here) + noise + "; on all paths " + in_words(whole, change);
  }

  const Label& label_of(const Box& box) {
    if (box.kind == Box::Kind::all) return all_label_;
    if (box.kind == Box::Kind::too_narrow) return too_narrow_label_;
    Label& label = labels_[box.name];
    if (label.characters == 0) label = Label(names_.text(box.name));
    return label;
  }

  std::string colour_of(const Box& box, const FrameText& frame) {
    if (box.change) {
      const auto [before, after] = *box.change;
      return colour_of_change(box.is_noise ? 0 : (after - before).share_of(std::max(before, after)));
    }
    if (!box.frame) return palette_.colour_of(frame);
    const auto [entry, is_new] = colours_.try_emplace(*box.frame);
    return is_new ? entry.value() = palette_.colour_of(frame) : entry->second;
  }

  WriterContext context_;
  const Options& options_;
  StackNames names_;
  Runs runs_;
  Layout layout_;
  const Palette& palette_ = palette_in(options_);
  AmountFormat spell_{unit_in(context_)};
  std::vector<FunctionChange> functions_;
  // These are hash maps, because few of a large profile's names are wide enough to be drawn.
  tsl::robin_map<NameId, Label, Hash> labels_;
  tsl::robin_map<FrameId, std::string, Hash> colours_;
  Label all_label_{"all"};
  Label too_narrow_label_{"(frames too narrow to draw)"};
};

}  // namespace

std::unique_ptr<Writer> make_graph(const WriterContext& context) {
  return std::make_unique<GraphWriter>(context);
}

}  // namespace stackpipe::flamegraph
