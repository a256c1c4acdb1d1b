#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text/pattern.hpp"

namespace stackpipe {

/// A glob in which `{name}` stands for part of a file's or a folder's name:
/// `profiles/{service}/{host}.pb.gz`.
class PathTemplate {
 public:
  using Values = std::vector<std::pair<std::string, std::string>>;

  /// Whether `path` contains a `{name}` that is not part of a `${name}`.
  static bool is_one(std::string_view path);

  explicit PathTemplate(std::string_view text);

  [[nodiscard]] const std::string& glob() const { return glob_; }

  /// Returns the value of each name. Folders before the template's first `{name}` need not match.
  [[nodiscard]] std::optional<Values> match(std::string_view path) const;

 private:
  std::string glob_;
  std::vector<std::string> names_;
  Pattern pattern_{"$"};
};

}  // namespace stackpipe
