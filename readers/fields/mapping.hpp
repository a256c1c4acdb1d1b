// Turns a row of text fields into a sample, for the readers `table` and `regex`.
#pragma once

#include "core/component/reader.hpp"
#include "core/text/fingerprint_cache.hpp"
#include "core/text/strings.hpp"
#include "readers/shared/number_spellings.hpp"

namespace stackpipe::fields {

using Row = std::vector<std::string_view>;

struct Field {
  std::size_t place;
  std::string name;
  std::string unit{};
};

/// Says which field of a row has which meaning.
struct Mapping {
  std::vector<Field> stack;
  std::optional<Field> time;
  std::optional<Field> thread;
  std::optional<Field> count;
  std::vector<Field> weights;
  std::vector<Field> labels;
  DecimalMark decimal_mark = DecimalMark::likely_point;  ///< The options or the first rows may override it.

  [[nodiscard]] bool has_amounts() const { return count || !weights.empty(); }
  /// The weights, the count and the time.
  [[nodiscard]] std::vector<Field> numeric_fields() const;
};

/// Calls `visit` with each name in a field that holds a stack.
template <typename Visit>
void for_each_frame(std::string_view stack, std::string_view separator, Visit visit) {
  while (!stack.empty()) {
    for (std::string_view line = take_until(stack, '\n'); !line.empty();) {
      const std::size_t end = separator.size() == 1 ? line.find(separator[0]) : line.find(separator);
      if (const std::string_view name = trim(line.substr(0, end)); !name.empty()) visit(name);
      line.remove_prefix(end == npos ? line.size() : end + separator.size());
    }
  }
}

/// The options that say how fields are spelled.
std::vector<OptionSpec> spelling_options();

/// A mapping, together with the other settings that follow from the options and the first rows.
struct Layout {
  Layout(const std::string& format, Mapping fields, const std::vector<Row>& first_rows,
         const OpenRequest& request);

  Mapping mapping;
  Contents contents;
  Symbols& symbols;
  std::string separator;
  bool is_leaf_first;
  std::int64_t time_unit;
  bool needs_times;     ///< If false, a row with an unreadable time is kept.
  Time first_time = 0;  ///< The time of a row that has none.
  bool has_dates = false;
  std::optional<Time> day_start{};  ///< Set for ordered times of day. An earlier time is on the next day.
};

class RowDecoder {
 public:
  explicit RowDecoder(const Layout& layout) : layout_(layout), mapping_(layout.mapping) {}

  /// Adds the sample of a row that has every field, or skips the line that it starts in.
  void decode(const Row& row, const Lines& lines, std::size_t index, Batch& out);

 private:
  void read_frames(const Row& row);
  [[nodiscard]] Decimal number_in(const Field& field, std::string_view text, std::int64_t unit) const;
  Value amount_in(const Field& field, const Row& row, Batch& out) const;
  Time time_in(const Field& field, const Row& row, Batch& out) const;
  Time read_time(const Field& field, std::string_view text, Batch& out) const;
  ThreadId thread_called(std::string_view name);
  LabelsId labels_in(const Row& row);

  const Layout& layout_;
  const Mapping& mapping_;
  FingerprintCache<FrameId> known_frames_;
  FingerprintCache<ThreadId> known_threads_;
  std::vector<FrameId> frames_;
  std::vector<Value> values_;
};

}  // namespace stackpipe::fields
