#include "writers/shared/grouping.hpp"

#include <numeric>

#include "core/text/strings.hpp"
#include "writers/shared/input_names.hpp"

namespace stackpipe {

bool is_naturally_before(std::string_view a, std::string_view b) {
  const bool is_before_as_text = a < b;
  const auto take_number = [](std::string_view& text) {
    std::string_view digits = take_digits(text);
    while (digits.starts_with('0')) digits.remove_prefix(1);
    return std::pair(digits.size(), digits);
  };
  while (!a.empty() && !b.empty()) {
    if (is_digit(a[0]) && is_digit(b[0])) {
      if (const auto order = take_number(a) <=> take_number(b); std::is_neq(order)) return std::is_lt(order);
    } else if (a[0] != b[0]) {
      return a < b;
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? is_before_as_text : a.empty();
}

Needs Grouping::needs(const std::string& key) {
  if (key == "input" || key == "thread") return {.inputs = key == "input"};
  return {.labels = {.keys = {key}}};
}

Grouping::Grouping(const ProfileTables& profile, std::string key) : profile_(profile), key_(std::move(key)) {
  if (key_ == "input") input_names_ = short_input_names(profile.sources);
}

std::size_t Grouping::group_of(const Sample& sample) {
  std::optional<std::size_t>& known = known_[is_label_ ? index_of(sample.labels) : index_of(sample.thread)];
  if (known) return *known;
  const std::string value = value_of(sample);
  const auto [entry, is_new] = numbers_.try_emplace(value.empty() ? absent_ : value, values_.size());
  if (is_new) values_.push_back(entry->first);
  return known.emplace(entry->second);
}

std::string Grouping::value_of(const Sample& sample) const {
  if (!is_label_) {
    const ThreadText thread = profile_.symbols.thread(sample.thread);
    if (key_ == "thread")
      return thread.name.empty() && thread.tid != unknown_id ? std::to_string(thread.tid)
                                                             : std::string(thread.name);
    const std::string& name = input_names_[index_of(thread.source)];
    return name.empty() ? std::string(base_name(profile_.source_of(sample.thread).name)) : name;
  }
  std::string text;
  for (const auto& [key, value] : profile_.symbols.labels(sample.labels)) {
    if (key == key_) text += (text.empty() ? "" : ",") + value;
  }
  return text;
}

std::vector<std::size_t> Grouping::in_order() const {
  std::vector<std::size_t> groups(values_.size());
  std::iota(groups.begin(), groups.end(), 0);
  std::ranges::sort(groups, [&](std::size_t a, std::size_t b) {
    if ((values_[a] == absent_) != (values_[b] == absent_)) return values_[b] == absent_;
    return is_naturally_before(values_[a], values_[b]);
  });
  return groups;
}

}  // namespace stackpipe
