#include "writers/flamegraph/svg.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/component/version.hpp"
#include "core/text/escape.hpp"
#include "writers/shared/markup.hpp"
#include "writers/viewer/short_name.hpp"

namespace stackpipe::flamegraph {
namespace {

constexpr std::string_view style_sheet =
#include "writers/flamegraph/viewer.css.inc"
    ;

// The script reads these constants from the SVG, so they are defined only here.
constexpr double character_width = 6.65;
constexpr double text_inset = 3;

constexpr std::int64_t line_height = 18;

std::string pixels(double number) { return fixed(number, 100, 2); }

/// Leaves a gap of one pixel between neighbours, if the box is wide enough.
double less_gap(double width) { return width > 2 * text_inset ? width - 1 : width; }

/// Damage is reported in the subtitle, which unlike the caption stays visible while a frame is hovered.
std::string subtitle_in(const WriterContext& context) {
  const std::string& given = context.options.text("subtitle");
  if (context.damage.empty()) return given;
  return "Incomplete input: " + context.damage + (given.empty() ? "" : " · " + given);
}

/// The label if it has at most `room` characters, and otherwise a shorter form.
std::string fitting(const Label& label, std::size_t room) {
  if (label.characters <= room) return label.escaped;
  const std::string_view short_form =
      std::string_view(label.shown).substr(first_characters(label.shown, label.qualifiers).size());
  if (label.characters - label.qualifiers <= room) return xml_text(short_form);
  return xml_text(first_characters(short_form, room - 1)) + "…";
}

}  // namespace

Label::Label(std::string_view text, bool is_function)
    : shown(printable(text)),
      escaped(xml_text(text)),
      characters(character_count(shown)),
      qualifiers(is_function ? characters - character_count(viewer::short_name(shown)) : 0) {}

std::string unit_in(const WriterContext& context) {
  return context.options.is_given("count_name") ? context.options.text("count_name")
                                                : context.profile.unit_of(context.metric);
}

std::string fixed(double number, double scale, int places) {
  return format_decimal(std::llround(number * scale), places);
}

Svg::Svg(const WriterContext& context, Picture picture)
    : out_(context.out),
      picture_(std::move(picture)),
      title_(context.options.is_given("title") ? context.options.text("title") : picture_.title),
      subtitle_(subtitle_in(context)),
      width_(static_cast<int>(context.options.integer("width"))),
      root_on_top_(context.options.text("layout") != "flame"),
      bar_height_(line_height * (3 + (subtitle_.empty() ? 0 : 1) + std::ssize(picture_.highlights))) {
  if (context.profile.has_estimated_stacks()) picture_.caption.insert(0, "Stacks are estimates · ");
  const std::int64_t height = bar_height_ + picture_.rows * row_height + 2 * std::int64_t{margin};
  out_ << fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<title>{2}</title>
<metadata>stackpipe {3}, pipeline hash {4}</metadata>
<style>
{5}</style>
<rect class="page" width="100%" height="100%"/>
)",
                      width_, height, xml_text(title_), program_version(), context.pipeline_hash,
                      style_sheet);
  out_
      << fmt::format(
             R"(<g id="boxes" data-margin="{}" data-row-height="{}" data-character-width="{}" data-text-inset="{}" )"
             R"(data-fits-window="{}" data-root-on-top="{}">)",
             margin, row_height, character_width, text_inset, !context.options.is_given("width"),
             root_on_top_)
      << '\n';
}

std::int64_t Svg::y_of(std::int64_t row) const {
  return bar_height_ + margin + (root_on_top_ ? row : picture_.rows - 1 - row) * row_height;
}

void Svg::write(const Box& box) {
  const double x = x_of(box.from);
  const double width = x_of(box.to) - x;
  const std::int64_t y = y_of(box.row);
  out_ << "<g" << box.attributes;
  if (box.label.qualifiers > 0)
    out_ << R"( data-qualifiers=")" << static_cast<std::int64_t>(box.label.qualifiers) << '"';
  // Both edges are written with the same rounding, so that the script finds a callee exactly in its caller.
  out_ << R"( data-from=")" << fixed(box.from, 1e10, 10) << R"(" data-to=")" << fixed(box.to, 1e10, 10)
       << R"("><title>)";
  out_ << box.label.escaped << '\n' << xml_text(box.figures);
  out_ << R"(</title><rect x=")" << pixels(x) << R"(" y=")" << y << R"(" width=")" << pixels(less_gap(width));
  out_ << R"(" height=")" << row_height - 1 << '"';
  if (!box.fill.empty()) out_ << R"( fill=")" << box.fill << '"';
  out_ << "/>" << box.inside;
  write_label(box.label, x, y, width);
  out_ << "</g>\n";
}

void Svg::write_label(const Label& label, double x, std::int64_t y, double width) {
  const double room = std::floor((width - 2 * text_inset) / character_width);
  if (room < 3) return;
  out_ << R"(<text x=")" << pixels(x + text_inset) << R"(" y=")" << y + row_height - 5 << R"(">)"
       << fitting(label, static_cast<std::size_t>(room)) << "</text>";
}

void Svg::write_highlight(const Highlight& highlight, std::int64_t y) {
  constexpr std::size_t longest_name = 30;
  out_ << fmt::format(R"(<text class="highlight" x="{}" y="{}"><tspan class="heading">{:<13}</tspan>)",
                      margin, y, highlight.heading);
  for (const auto& [name, figures] : highlight.functions) {
    const Label label(name);
    out_ << fmt::format(R"(<tspan data-name="{}">{}</tspan><tspan class="figures"> {}   </tspan>)",
                        label.escaped, fitting(label, longest_name), xml_text(figures));
  }
  out_ << "</text>\n";
}

void Svg::finish(std::string_view data, std::string_view script) {
  out_ << "</g>\n<metadata id=\"data\">" << data << "</metadata>\n";
  out_ << R"(<g id="bar"><rect width="100%" height=")" << bar_height_ << "\"/>\n";
  std::int64_t y = 6;
  const auto write_text = [&](std::string_view id, const std::string& text) {
    out_ << fmt::format(R"(<text id="{}" x="{}" y="{}">{}</text>)", id, margin, y += line_height,
                        xml_text(text))
         << '\n';
  };
  write_text("title", title_);
  if (!subtitle_.empty()) write_text("subtitle", subtitle_);
  y += 3;
  for (const Highlight& highlight : picture_.highlights) write_highlight(highlight, y += line_height);
  write_text("details", picture_.caption);
  out_ << "</g>\n<script><![CDATA[\n" << script << "]]></script>\n</svg>\n";
}

}  // namespace stackpipe::flamegraph
