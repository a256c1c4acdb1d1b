#pragma once

#include <array>
#include <optional>

#include "core/component/options.hpp"
#include "core/text/pattern.hpp"
#include "readers/shared/line_pattern.hpp"
#include "readers/shared/number_spellings.hpp"

namespace stackpipe::declared {

/// What a line can be. The first whose pattern matches wins.
enum class Role : std::uint8_t { ignore, truncated, section, start, end, value, detail, frame };
inline constexpr std::array<std::string_view, 8> role_names{"ignore", "truncated", "section", "start",
                                                            "end",    "value",     "detail",  "frame"};

/// What a named group holds. A label's group is called `label_KEY`.
enum class Field : std::uint8_t {
  function,
  module,
  file,
  line,
  indent,
  thread,
  pid,
  tid,
  time,
  count,
  weight,
  label
};
inline constexpr std::array<std::string_view, 11> field_names{
    "function", "module", "file", "line", "indent", "thread", "pid", "tid", "time", "count", "weight"};
inline constexpr std::string_view label_prefix = "label_";

std::optional<Field> field_called(std::string_view name);
inline bool is_of_frame(Field field) { return field <= Field::line; }

struct Rule {
  struct Group {
    std::size_t place;
    Field field;
    std::string name;
  };

  Role role;
  std::string pattern;
  std::vector<Group> groups{};  ///< Those that have a name.
  bool has_frame = false;       ///< The line is a frame, whatever else it is.
  bool has_only_frame = true;   ///< No group tells of the record.
};

/// A valid definition, ready for use.
struct Grammar {
  /// `is_bare` is for an input whose records start at `bare_start`.
  explicit Grammar(const Options& definition, bool is_bare = false);

  [[nodiscard]] bool has(Role role) const;
  [[nodiscard]] bool has(Field field) const;

  /// Otherwise a record depends on lines far above it, and the input must be read from its start.
  [[nodiscard]] bool records_stand_alone() const { return !is_tree && !has(Role::section); }

  std::vector<Rule> rules;
  std::optional<Pattern> outermost;
  bool is_bare;
  bool is_tree;
  bool is_inclusive;
  bool is_leaf_first;
  bool strips_arguments;
  bool allows_other_lines;
  DecimalMark decimal_mark;
  std::int64_t time_unit;
  std::optional<std::int64_t> weight_unit;  ///< In nanoseconds, if weights are times.
};

/// Finds the rule that a line follows, on one thread.
class Classifier {
 public:
  explicit Classifier(const Grammar& grammar);

  /// Null if there is none.
  const Rule* classify(std::string_view line);

  /// What a group took of the line that was last classified.
  [[nodiscard]] std::string_view text_of(const Rule::Group& group) const { return captured_[group.place]; }

 private:
  const Grammar& grammar_;
  std::vector<LinePattern> patterns_;
  std::vector<std::string_view> captured_;
  const Rule* blank_lines_rule_ = nullptr;
};

}  // namespace stackpipe::declared
