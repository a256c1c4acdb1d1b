#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/files/permissions.hpp"

namespace stackpipe {

enum class OptionType { text, texts, path, paths, flag, integer, number, share, choice, pattern, records };

/// The one declaration of an option. Validation, defaults and `explain` all come from it.
struct OptionSpec {
  std::string name;
  OptionType type = OptionType::text;
  std::string default_value{};  ///< The default as a user would write it. Empty if there is none.
  std::string help;
  std::vector<std::string> choices{};
  double least = 0;  ///< With `most`, the range of an integer or a number.
  double most = std::numeric_limits<double>::infinity();
  bool (*accepts)(std::string_view) = nullptr;  ///< A further test of a text, described by `form`.
  std::string form{};
  bool is_required = false;
  std::vector<OptionSpec> fields{};  ///< The options of each record, for the type `records`.
  bool shapes_result = true;  ///< False if the option changes only the appearance. Those are not hashed.
  bool takes_pairs = false;   ///< The list may be written as a map, whose entries become `key=value`.
  /// Set if adding records can only make an entry stricter, so that they may be added to a locked entry. It
  /// names the flag among `fields` that marks the added records.
  std::string addition_mark{};
  bool is_shared = false;  ///< A writer added by the command line copies this option from the other writers.

  [[nodiscard]] bool is_path() const { return type == OptionType::path || type == OptionType::paths; }
  [[nodiscard]] bool takes_list() const {
    return type == OptionType::texts || type == OptionType::paths || type == OptionType::records;
  }

  /// Says what a value must be, in words: "a whole number from 1 to 100".
  [[nodiscard]] std::string expectation() const;

  /// Returns `text` in the canonical spelling that Options holds, or nothing if it is not a valid value.
  [[nodiscard]] std::optional<std::string> normalize(std::string_view text) const;
};

/// Valid values for a component's options, with the defaults filled in. Asking for an option that the
/// component did not declare is a bug, and throws std::logic_error.
class Options {
 public:
  /// `place` is where the component's entry stands in its pipeline.
  Options(const std::vector<OptionSpec>& specs, std::string place, Permissions permissions = {});

  /// `values` must have been through `OptionSpec::normalize`.
  void set(const std::string& name, std::vector<std::string> values, std::string place,
           std::vector<std::string> item_places = {}, std::string file_folder = {});

  void set_records(const std::string& name, std::vector<Options> records, std::string place);

  /// Returns these values as options of `specs`, and throws if one is invalid there. Given options that
  /// `specs` lack are listed in `unused`.
  [[nodiscard]] Options adapted_to(const std::vector<OptionSpec>& specs,
                                   std::vector<std::string>& unused) const;

  [[nodiscard]] bool is_declared(std::string_view name) const { return entries_.contains(name); }
  [[nodiscard]] bool is_given(std::string_view name) const { return entry(name).is_given; }
  [[nodiscard]] const std::vector<std::string>& list(std::string_view name) const {
    return entry(name).values;
  }
  [[nodiscard]] const std::string& text(std::string_view name) const { return list(name).front(); }
  [[nodiscard]] bool flag(std::string_view name) const { return text(name) == "true"; }
  [[nodiscard]] std::uint64_t integer(std::string_view name) const;

  [[nodiscard]] const std::vector<Options>& records(std::string_view name) const {
    return entry(name).records;
  }

  /// Returns a number, or a share from 0 to 1.
  [[nodiscard]] double number(std::string_view name) const;

  /// The run checks the options that are paths. A component that finds further files must check those.
  [[nodiscard]] const Permissions& permissions() const { return permissions_; }

  [[nodiscard]] const std::string& place() const { return place_; }

  /// Where an option was given, or the entry's place if it was not given.
  [[nodiscard]] const std::string& place_of(std::string_view name) const { return entry(name).place; }

  /// The folder of the pipeline file that gave an option. Empty if the user gave it, or nobody did.
  [[nodiscard]] const std::string& file_folder_of(std::string_view name) const {
    return entry(name).file_folder;
  }

  /// Throws a UsageError at the option `name`, or at the entry if `name` is empty or was not given.
  [[noreturn]] void reject(std::string_view cause, std::string_view name = {}) const;

  /// Like `reject`, but points at one item of a list.
  [[noreturn]] void reject_item(std::string_view cause, std::string_view name, std::size_t index) const;

  /// The given options on one line, for telling two pipelines apart.
  [[nodiscard]] std::string to_string() const;

 private:
  struct Entry {
    std::vector<std::string> values;
    std::string place;
    bool is_given = false;
    std::vector<Options> records{};
    std::vector<std::string> item_places{};
    std::string file_folder{};
  };

  [[nodiscard]] const Entry& entry(std::string_view name) const;

  std::map<std::string, Entry, std::less<>> entries_;
  std::string place_;
  Permissions permissions_;
};

}  // namespace stackpipe
