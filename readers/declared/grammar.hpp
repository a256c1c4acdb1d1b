#pragma once

#include <array>
#include <optional>

#include "core/component/options.hpp"
#include "core/model/metric.hpp"
#include "core/text/pattern.hpp"
#include "readers/shared/line_pattern.hpp"
#include "readers/shared/number_spellings.hpp"

namespace stackpipe::declared {

/// The roles that a line can have. The first role with a matching pattern wins.
enum class Role : std::uint8_t { ignore, truncated, memory_map, section, start, end, value, detail, frame };
inline constexpr std::array<std::string_view, 9> role_names{
    "ignore", "truncated", "memory_map", "section", "start", "end", "value", "detail", "frame"};

/// What a named group holds. A label's group is called `label_KEY`, and a further metric's `weight_NAME`.
enum class Field : std::uint8_t {
  function,
  module,
  file,
  line,
  address,
  build_id,
  indent,
  thread,
  pid,
  tid,
  time,
  count,
  weight,
  label
};
inline constexpr std::array<std::string_view, 13> field_names{
    "function", "module", "file", "line", "address", "build_id", "indent",
    "thread",   "pid",    "tid",  "time", "count",   "weight"};
inline constexpr std::string_view label_prefix = "label_";
inline constexpr std::string_view weight_prefix = "weight_";

std::optional<Field> field_called(std::string_view name);
inline bool is_of_frame(Field field) { return field <= Field::build_id; }
inline bool names_frame(Field field) {
  return field == Field::function || field == Field::module || field == Field::address;
}

struct Rule {
  struct Group {
    std::size_t place;
    Field field;
    std::string name;
    std::size_t metric = 0;  ///< For a count or a weight, its index in `Grammar::metrics`.
  };

  Role role;
  std::string pattern;
  std::vector<Group> groups{};  ///< The named groups.
  bool has_frame = false;       ///< True if the line holds a frame, whatever its role.
  bool has_only_frame = true;   ///< True if every group is a field of the frame.
};

/// A valid definition, ready for use.
struct Grammar {
  /// Set `is_bare` for an input whose records start at `bare_start`.
  explicit Grammar(const Options& definition, bool is_bare = false);

  [[nodiscard]] bool has(Role role) const;
  [[nodiscard]] bool has(Field field) const;

  /// False if the input must be read from its start, as a record depends on lines far above it, or as one
  /// symbolizer names all addresses.
  [[nodiscard]] bool records_stand_alone() const {
    return !is_tree && !has(Role::section) && !has(Field::address);
  }

  std::vector<Rule> rules;
  /// The first is `samples`, and the next that of the group `weight`, if there is one.
  std::vector<Metric> metrics{Metric::samples()};
  std::optional<Pattern> outermost;
  bool is_bare;
  bool is_tree;
  bool is_inclusive;
  bool is_leaf_first;
  bool callers_have_return_addresses;
  bool leaves_have_return_addresses;
  bool strips_arguments;
  bool allows_other_lines;
  DecimalMark decimal_mark;
  std::int64_t time_unit;

 private:
  void list_metrics(const Options& definition);
};

/// Finds the rule that matches a line. Each thread needs its own classifier.
class Classifier {
 public:
  explicit Classifier(const Grammar& grammar);

  /// Returns null if no rule matches.
  const Rule* classify(std::string_view line);

  /// Returns the text that a group captured in the last classified line.
  [[nodiscard]] std::string_view text_of(const Rule::Group& group) const { return captured_[group.place]; }

 private:
  const Grammar& grammar_;
  std::vector<LinePattern> patterns_;
  std::vector<std::string_view> captured_;
  const Rule* blank_lines_rule_ = nullptr;
};

}  // namespace stackpipe::declared
