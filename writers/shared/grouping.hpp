#pragma once

#include <map>

#include "core/component/component.hpp"
#include "core/model/profile_tables.hpp"

namespace stackpipe {

/// Compares texts so that runs of digits go by their value: `1.9` is before `1.10`.
bool is_naturally_before(std::string_view a, std::string_view b);

/// Sorts samples into groups by the value of a label, by their `input` or by the name of their `thread`.
class Grouping {
 public:
  static Needs needs(const std::string& key);

  Grouping(const ProfileTables& profile, std::string key);

  /// Groups are numbered from 0, in the order of first use.
  std::size_t group_of(const Sample& sample);

  [[nodiscard]] const std::string& key() const { return key_; }
  /// Each group's value. Samples that lack the label have `[no KEY]`.
  [[nodiscard]] const std::vector<std::string>& values() const { return values_; }
  /// Whether any sample had the label.
  [[nodiscard]] bool has_matched() const { return values_.size() > numbers_.count(absent_); }
  /// The groups in the natural order of their values. Samples without the label come last.
  [[nodiscard]] std::vector<std::size_t> in_order() const;

 private:
  [[nodiscard]] std::string value_of(const Sample& sample) const;

  const ProfileTables& profile_;
  std::string key_;
  std::string absent_ = "[no " + key_ + ']';
  bool is_label_ = key_ != "input" && key_ != "thread";
  std::vector<std::string> input_names_;
  IdMap<std::uint32_t, std::optional<std::size_t>> known_;  ///< By the id of the labels or of the thread.
  std::map<std::string, std::size_t> numbers_;
  std::vector<std::string> values_;
};

}  // namespace stackpipe
