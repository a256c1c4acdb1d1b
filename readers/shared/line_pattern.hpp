#pragma once

#include <memory>

#include "core/text/pattern.hpp"

namespace stackpipe {

/// A Pattern for taking many lines apart, on one thread.
///
/// With RE2 alone, the formats in `./dev bench-declared` are read 1.3 to 6 times slower. So a plain line goes
/// to PCRE2's compiled code, and to RE2 only if that takes too many steps. The time thus stays linear.
class LinePattern {
 public:
  /// `expression` is a valid Pattern.
  explicit LinePattern(std::string_view expression);
  LinePattern(LinePattern&& other) noexcept;
  LinePattern& operator=(LinePattern&& other) noexcept;
  ~LinePattern();

  /// Does the same as `Pattern::capture`.
  bool capture(std::string_view line, std::vector<std::string_view>& groups);

 private:
  struct Compiled;

  std::string expression_;
  std::unique_ptr<Compiled> compiled_;  ///< Null where the two libraries might disagree.
  std::unique_ptr<Pattern> linear_;     ///< Made when it is first needed.
};

}  // namespace stackpipe
