#pragma once

#include <string>

#include "core/component/writer.hpp"

namespace stackpipe::flamegraph {

/// The blank strip on either side of the boxes, in pixels.
inline constexpr int margin = 10;
inline constexpr std::int64_t row_height = 17;

/// The text of a box, prepared once for all boxes that have it.
struct Label {
  Label() = default;
  explicit Label(std::string_view text, bool is_function = true);

  std::string shown;
  std::string escaped;
  std::size_t characters = 0;
  std::size_t qualifiers = 0;  ///< How many leading characters are dropped first if the label does not fit.
};

/// A line above the graph that lists functions, such as those that grew most.
struct Highlight {
  std::string heading;
  std::vector<std::pair<std::string, std::string>> functions;  ///< Each name, with its figures.
};

/// The unit of the writer's amounts.
std::string unit_in(const WriterContext& context);

/// Formats round(`number` * `scale`) / 10^`places`, much faster than formatting a double.
std::string fixed(double number, double scale, int places);

/// Writes what flame graphs and flame charts have in common: the document, its heading and its boxes.
class Svg {
 public:
  struct Picture {
    std::string_view title;  ///< Used unless the user gives one.
    std::string caption;     ///< What the widths mean.
    std::int64_t rows;
    std::vector<Highlight> highlights{};
  };

  struct Box {
    const Label& label;
    std::string figures;
    double from;  ///< The left edge, as a share of the whole width.
    double to;
    std::int64_t row;         ///< From the root.
    std::string_view fill{};  ///< Empty if the box's class gives the colour.
    std::string attributes{};
    std::string_view inside{};  ///< Markup that is drawn over the box and under its label.
  };

  Svg(const WriterContext& context, Picture picture);

  void write(const Box& box);

  /// `data` is for the script, and must need no escaping.
  void finish(std::string_view data, std::string_view script);

  /// The position of a share of the whole width, and the top of a row, in pixels.
  [[nodiscard]] double x_of(double share) const { return margin + share * (width_ - 2 * margin); }
  [[nodiscard]] std::int64_t y_of(std::int64_t row) const;

 private:
  void write_label(const Label& label, double x, std::int64_t y, double width);
  void write_highlight(const Highlight& highlight, std::int64_t y);

  Output& out_;
  Picture picture_;
  std::string title_;
  std::string subtitle_;
  int width_;
  bool root_on_top_;
  std::int64_t bar_height_;
};

}  // namespace stackpipe::flamegraph
