#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace stackpipe {

/// A user's regular expression, in RE2's syntax. It matches anywhere in a text, in linear time.
class Pattern {
 public:
  explicit Pattern(std::string_view expression);

  /// Returns why the expression is invalid, or "" if it is valid.
  [[nodiscard]] std::string fault() const;
  [[nodiscard]] bool matches(std::string_view text) const;

  /// The name of each group in order; empty for one that has none.
  [[nodiscard]] std::vector<std::string> group_names() const;
  /// As `matches`, and sets `groups` to the text that each group matched.
  bool capture(std::string_view text, std::vector<std::string_view>& groups) const;

  /// Returns why `replacement` is invalid, or "". It may refer to groups as `$1` or `\1`, and `$$` is a `$`.
  [[nodiscard]] std::string fault_in(std::string_view replacement) const;
  [[nodiscard]] std::string replace_all(std::string_view text, std::string_view replacement) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace stackpipe
