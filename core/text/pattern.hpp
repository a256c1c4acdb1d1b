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

  /// Why it is not valid; empty if it is.
  [[nodiscard]] std::string fault() const;
  [[nodiscard]] bool matches(std::string_view text) const;

  /// The name of each group in order; empty for one that has none.
  [[nodiscard]] std::vector<std::string> group_names() const;
  /// As `matches`, and sets `groups` to what each group took.
  bool capture(std::string_view text, std::vector<std::string_view>& groups) const;

  /// `replacement` may refer to groups as `$1` or `\1`. `$$` is a dollar sign.
  [[nodiscard]] std::string fault_in(std::string_view replacement) const;
  [[nodiscard]] std::string replace_all(std::string_view text, std::string_view replacement) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace stackpipe
