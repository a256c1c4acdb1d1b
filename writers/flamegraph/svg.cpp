#include "writers/flamegraph/svg.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <cmath>

#include "core/component/version.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "core/threads/ordered_workers.hpp"
#include "writers/flamegraph/short_name.hpp"

namespace stackpipe::flamegraph {
namespace {

constexpr std::string_view style_sheet =
#include "writers/flamegraph/viewer.css.inc"
    ;
constexpr std::string_view script =
#include "writers/flamegraph/viewer.js.inc"
    ;

// The script reads these constants from the SVG, so they are defined only here.
constexpr std::int64_t row_height = 17;
constexpr double character_width = 6.65;
constexpr double text_inset = 3;

class SvgWriter {
 public:
  SvgWriter(const Picture& picture, const Boxes& boxes, const Symbols& symbols, const StackNames& names,
            Output& out)
      : picture_(picture),
        boxes_(boxes),
        symbols_(symbols),
        names_(names),
        out_(out),
        total_(boxes.all.front().width),
        bar_height_(picture.subtitle.empty() ? 54 : 72) {
    for (const Box& box : boxes.all) rows_ = std::max<std::int64_t>(rows_, box.depth + 1);
  }

  void write(unsigned jobs) {
    const std::int64_t height = bar_height_ + rows_ * row_height + 2 * std::int64_t{margin};
    out_ << fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<title>{2}</title>
<metadata>stackpipe {9}, pipeline hash {10}</metadata>
<style>
{3}</style>
<rect class="page" width="100%" height="100%"/>
<g id="boxes" data-margin="{4}" data-character-width="{5}" data-text-inset="{6}" data-fits-window="{7}" data-root-on-top="{8}">
)",
                        picture_.width, height, xml_text(picture_.title), style_sheet, margin,
                        character_width, text_inset, picture_.fits_window, picture_.root_on_top,
                        program_version(), picture_.pipeline_hash);
    std::string index;
    const auto write_boxes = [&] {
      for (const Box& box : boxes_.all) write_box(box);
    };
    run_both(boxes_.all.size() > 1000 ? jobs : 1, write_boxes, [&] { index = search_index(boxes_, names_); });
    out_ << "</g>\n<metadata id=\"index\">" << index << "</metadata>\n";
    write_bar();
    out_ << "<script><![CDATA[\n" << script << "]]></script>\n</svg>\n";
  }

 private:
  struct Label {
    std::string shown;
    std::string escaped;
    std::size_t characters = 0;
    std::size_t qualifiers = 0;  ///< How many leading characters are dropped first if the label does not fit.
  };

  static Label label_from(std::string_view text) {
    std::string shown = printable(text);
    const std::size_t characters = character_count(shown);
    const std::size_t qualifiers = characters - character_count(short_name(shown));
    return {std::move(shown), xml_text(text), characters, qualifiers};
  }

  const Label& label_of(const Box& box) {
    if (box.kind == Box::Kind::all) return all_label_;
    if (box.kind == Box::Kind::too_narrow) return too_narrow_label_;
    Label& label = labels_[box.name];
    if (label.characters == 0) label = label_from(names_.text(box.name));
    return label;
  }

  static std::string_view class_of(const Box& box) {
    if (box.kind == Box::Kind::all) return R"( class="all")";
    if (box.kind == Box::Kind::thread) return R"( class="thread")";
    return box.kind == Box::Kind::too_narrow ? R"( class="narrow")" : "";
  }

  /// Formats round(`number` * `scale`) / 10^`places`, much faster than formatting a double.
  static std::string fixed(double number, double scale, int places) {
    return format_decimal(std::llround(number * scale), places);
  }
  static std::string pixels(double number) { return fixed(number, 100, 2); }

  /// Leaves a gap of one pixel between neighbours, if the box is wide enough.
  static double less_gap(double width) { return width > 2 * text_inset ? width - 1 : width; }

  void write_box(const Box& box) {
    const double start = box.start.share_of(total_);
    const double share = box.kind == Box::Kind::all ? 1 : box.width.share_of(total_);
    const double span = picture_.width - 2 * margin;
    const std::int64_t y =
        bar_height_ + margin + (picture_.root_on_top ? box.depth : rows_ - 1 - box.depth) * row_height;
    const Label& label = label_of(box);
    const FrameText frame = box.frame ? symbols_.frame(*box.frame) : FrameText{label.shown};

    // Both edges are written with the same rounding, so that the script finds a callee exactly in its caller.
    const double end = box.kind == Box::Kind::all ? 1 : (box.start + box.width).share_of(total_);
    out_ << "<g" << class_of(box);
    if (label.qualifiers > 0)
      out_ << R"( data-qualifiers=")" << static_cast<std::int64_t>(label.qualifiers) << '"';
    if (const auto& all = boxes_.all.front().change; all && box.change) {
      out_ << R"( data-before=")" << fixed(box.change->first.share_of(all->first), 1e10, 10)
           << R"(" data-after=")" << fixed(box.change->second.share_of(all->second), 1e10, 10) << '"';
    }
    out_ << R"( data-from=")" << fixed(start, 1e10, 10) << R"(" data-to=")" << fixed(end, 1e10, 10)
         << R"("><title>)";
    out_ << label.escaped << '\n' << xml_text(figures_of(box, share));
    if (frame.unfinished) out_ << ", unfinished";
    if (!frame.module.empty()) out_ << ", in " << xml_text(base_name(frame.module));
    out_ << R"(</title><rect x=")" << pixels(margin + start * span) << R"(" y=")" << y << R"(" width=")"
         << pixels(less_gap(share * span));
    out_ << R"(" height=")" << row_height - 1 << '"';
    if (box.kind == Box::Kind::frame) out_ << R"( fill=")" << colour_of(box, frame) << '"';
    out_ << "/>";
    write_label(label, margin + start * span, y, share * span);
    out_ << "</g>\n";
  }

  [[nodiscard]] std::string figures_of(const Box& box, double share) const {
    if (!box.change) return format_amount_(box.width) + ", " + percentage(share);
    const auto [before, after] = *box.change;
    return fmt::format("from {} to {}, {}{}", format_amount_(before), format_amount_(after),
                       describe_change(before, after), box.is_noise ? ", within noise" : "");
  }

  std::string colour_of(const Box& box, const FrameText& frame) {
    if (!box.change && !box.frame) return picture_.palette.colour_of(frame);
    if (!box.change) {
      const auto [entry, is_new] = colours_.try_emplace(*box.frame);
      return is_new ? entry.value() = picture_.palette.colour_of(frame) : entry->second;
    }
    const auto [before, after] = *box.change;
    return colour_of_change(box.is_noise ? 0 : (after - before).share_of(std::max(before, after)));
  }

  static std::string percentage(double share) {
    return share < 0.00005 ? "under 0.01%" : fixed(share, 1e4, 2) + '%';
  }

  void write_label(const Label& label, double x, std::int64_t y, double width) {
    const double room = std::floor((width - 2 * text_inset) / character_width);
    if (room < 3) return;
    const auto fitting = static_cast<std::size_t>(room);
    out_ << R"(<text x=")" << pixels(x + text_inset) << R"(" y=")" << y + row_height - 5 << R"(">)";
    if (label.characters <= fitting) {
      out_ << label.escaped;
    } else if (label.characters - label.qualifiers <= fitting) {
      out_ << xml_text(short_name(label.shown));
    } else {
      out_ << xml_text(first_characters(short_name(label.shown), fitting - 1)) << "…";
    }
    out_ << "</text>";
  }

  void write_bar() {
    const auto write_text = [&](std::string_view id, std::int64_t y, const std::string& text) {
      out_ << fmt::format(R"(<text id="{}" x="{}" y="{}">{}</text>)", id, margin, y, xml_text(text)) << '\n';
    };
    out_ << R"(<g id="bar"><rect width="100%" height=")" << bar_height_ << "\"/>\n";
    write_text("title", 24, picture_.title);
    if (!picture_.subtitle.empty()) write_text("subtitle", 43, picture_.subtitle);
    write_text("details", bar_height_ - 9, picture_.caption);
    out_ << "</g>\n";
  }

  const Picture& picture_;
  const Boxes& boxes_;
  const Symbols& symbols_;
  const StackNames& names_;
  Output& out_;
  Value total_;
  AmountFormat format_amount_{picture_.unit};
  std::int64_t bar_height_;
  std::int64_t rows_ = 0;
  // These are hash maps, because few of a large profile's names are wide enough to be drawn.
  tsl::robin_map<NameId, Label, Hash> labels_;
  tsl::robin_map<FrameId, std::string, Hash> colours_;
  Label all_label_ = label_from("all");
  Label too_narrow_label_ = label_from("(frames too narrow to draw)");
};

}  // namespace

void write_svg(const Picture& picture, const Boxes& boxes, const Symbols& symbols, const StackNames& names,
               unsigned jobs, Output& out) {
  SvgWriter(picture, boxes, symbols, names, out).write(jobs);
}

}  // namespace stackpipe::flamegraph
