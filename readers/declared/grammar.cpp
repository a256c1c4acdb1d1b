#include "readers/declared/grammar.hpp"

#include <algorithm>

#include "core/text/units.hpp"

namespace stackpipe::declared {
namespace {

Rule rule_for(Role role, const std::string& pattern) {
  Rule rule{role, pattern};
  const std::vector<std::string> names = Pattern(pattern).group_names();
  for (std::size_t place = 0; place < names.size(); ++place) {
    const std::optional<Field> field = field_called(names[place]);
    if (!field || role == Role::ignore || role == Role::truncated) continue;
    rule.groups.push_back({place, *field, names[place]});
    rule.has_frame =
        rule.has_frame || (role != Role::detail && (field == Field::function || field == Field::module));
    rule.has_only_frame = rule.has_only_frame && is_of_frame(*field);
  }
  return rule;
}

}  // namespace

std::optional<Field> field_called(std::string_view name) {
  if (name.starts_with(label_prefix) && name != label_prefix) return Field::label;
  const auto* const found = std::ranges::find(field_names, name);
  return found != field_names.end() ? std::optional(static_cast<Field>(found - field_names.begin()))
                                    : std::nullopt;
}

Grammar::Grammar(const Options& definition, bool is_bare)
    : is_bare(is_bare),
      is_tree(definition.is_given("tree")),
      is_inclusive(definition.text("tree") == "inclusive"),
      is_leaf_first(definition.text("order") == "leaf_first"),
      strips_arguments(definition.flag("strip_arguments")),
      allows_other_lines(definition.text("other_lines") == "ignore"),
      decimal_mark(definition.text("decimal") == "point" ? DecimalMark::point : DecimalMark::comma),
      time_unit(nanoseconds_in(definition.text("time_unit")).value_or(billion)),
      weight_unit(nanoseconds_in(definition.text("unit"))) {
  if (definition.is_given("outermost")) outermost.emplace(definition.text("outermost"));
  for (std::size_t role = 0; role < role_names.size(); ++role) {
    const std::string_view key =
        is_bare && static_cast<Role>(role) == Role::start ? "bare_start" : role_names[role];
    if (!definition.is_given(key)) continue;
    for (const std::string& pattern : definition.list(key))
      rules.push_back(rule_for(static_cast<Role>(role), pattern));
  }
}

bool Grammar::has(Role role) const { return std::ranges::count(rules, role, &Rule::role) > 0; }

bool Grammar::has(Field field) const {
  return std::ranges::any_of(rules, [&](const Rule& rule) {
    return std::ranges::count(rule.groups, field, &Rule::Group::field) > 0;
  });
}

Classifier::Classifier(const Grammar& grammar) : grammar_(grammar) {
  for (const Rule& rule : grammar.rules) {
    // A pattern such as `(?<function>.*)` is not meant for blank lines.
    if (patterns_.emplace_back(rule.pattern).capture("", captured_) && !rule.has_frame &&
        blank_lines_rule_ == nullptr)
      blank_lines_rule_ = &rule;
  }
}

const Rule* Classifier::classify(std::string_view line) {
  if (line.empty()) {
    const bool has_groups = blank_lines_rule_ != nullptr && !blank_lines_rule_->groups.empty();
    captured_.assign(has_groups ? blank_lines_rule_->groups.back().place + 1 : 0, {});
    return blank_lines_rule_;
  }
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    if (patterns_[i].capture(line, captured_)) return &grammar_.rules[i];
  }
  return nullptr;
}

}  // namespace stackpipe::declared
