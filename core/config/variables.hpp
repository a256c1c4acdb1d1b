#pragma once

#include <functional>
#include <set>

#include "core/config/mistakes.hpp"
#include "core/config/tree.hpp"

namespace stackpipe {

inline constexpr std::string_view stem_reference = "${input.stem}";

/// A letter or _, and then letters, digits, _ or -.
bool is_identifier(std::string_view name);

/// A file's name without its folder, its packing and its ending: `cpu` for `a/cpu.pb.gz`.
std::string stem_of(std::string_view path);

/// What `${name}` stands for. It is put into texts that are already parsed, and so never makes structure.
class Variables {
 public:
  /// Each is `name=value`. These values are taken as they stand, and win over all others.
  explicit Variables(const std::vector<std::string>& assignments);

  /// Takes the `vars` of a map, in place of any earlier ones of those names.
  void declare(const Tree& holder, Mistakes& mistakes);

  /// Gives the value of `${input.stem}`, or throws at the place that asks for it.
  void set_stem(std::function<std::string(const std::string& place)> stem) { stem_ = std::move(stem); }

  /// The text of a scalar with its variables filled in. Throws a PlacedError.
  std::string expand(const Setting& scalar);

  /// Fills in every scalar under `tree`. One that cannot be is marked as faulty.
  void expand_all(Tree& tree, Mistakes& mistakes);

  /// An assignment to what `texts` neither declare nor use is most likely a slip.
  void check_assignments(const SourceTexts& texts, const std::vector<std::string>& settings,
                         Mistakes& mistakes) const;

 private:
  std::string value_of(std::string_view reference, const Setting& user);
  std::string declared_value(const std::string& name, const Setting& user);
  [[nodiscard]] std::vector<std::string> declared_names() const;

  std::map<std::string, std::string> assigned_;
  std::map<std::string, Setting> declared_;
  std::function<std::string(const std::string&)> stem_;
  std::map<std::string, std::string> expanded_;
  std::vector<std::string> expanding_;
  std::size_t bytes_made_ = 0;
};

}  // namespace stackpipe
