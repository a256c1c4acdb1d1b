#pragma once

#include <array>
#include <functional>
#include <set>

#include "core/files/permissions.hpp"
#include "pipeline/mistakes.hpp"
#include "pipeline/tree.hpp"

namespace stackpipe {

/// The variables of an input: for `a/cpu.pb.gz`, the stem `cpu`, the name `cpu.pb.gz` and the folder `a`.
inline constexpr std::array<std::string_view, 3> input_references{"input.stem", "input.name", "input.folder"};

std::string input_value(std::string_view reference, const std::string& path);

/// Expands `${name}`. Values go into scalars that are already parsed, so they cannot add YAML structure.
class Variables {
 public:
  /// Each assignment is `name=value`. These values are taken literally, and override all others.
  Variables(const std::vector<std::string>& assignments, Permissions permissions);

  /// Takes the `vars` of a map, in place of any earlier ones of those names.
  void declare(const Tree& holder, Mistakes& mistakes);

  /// Makes the defaults in the `vars` of a map win over all earlier values, assignments too. From then on, a
  /// default wins over the environment as well.
  void restore_defaults(const Tree& holder);

  /// The environment variables that were asked for so far.
  [[nodiscard]] const std::set<std::string>& environment() const { return environment_; }

  /// Gives the value of one of `input_references`, or throws at the place that asks for it.
  using InputValue = std::function<std::string(std::string_view reference, const std::string& place)>;
  void set_input(InputValue input) { input_ = std::move(input); }

  /// Returns the text of a scalar with its variables filled in. Throws a PlacedError.
  std::string expand(const Setting& scalar);

  /// Fills in every scalar under `tree`. A scalar that fails is marked as faulty.
  void expand_all(Tree& tree, Mistakes& mistakes);

  /// Notes a mistake for each `--var` whose variable is neither declared nor used in `texts` or `settings`.
  void check_assignments(const SourceTexts& texts, const std::vector<std::string>& settings,
                         Mistakes& mistakes) const;

  /// Returns a warning for each unused variable whose name is close to that of a used one.
  [[nodiscard]] std::vector<std::string> likely_slips(const SourceTexts& texts) const;

 private:
  std::string value_of(std::string_view reference, const Setting& user);
  std::string environment_value(std::string_view reference, const Setting& user);
  std::string declared_value(const std::string& name, const Setting& user);
  [[nodiscard]] std::vector<std::string> declared_names() const;

  std::map<std::string, std::string> assigned_;
  std::map<std::string, Setting> declared_;
  Permissions permissions_;
  std::set<std::string> environment_;
  bool prefers_defaults_ = false;
  InputValue input_;
  std::map<std::string, std::string> expanded_;
  std::vector<std::string> expanding_;
  std::string declaring_folder_;  ///< The folder of the file that declares the variable used last.
  std::size_t bytes_made_ = 0;
};

}  // namespace stackpipe
