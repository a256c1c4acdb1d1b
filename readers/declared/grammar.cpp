#include "readers/declared/grammar.hpp"

#include <algorithm>

#include "core/text/strings.hpp"
#include "core/text/units.hpp"

namespace stackpipe::declared {
namespace {

Rule rule_for(Role role, const std::string& pattern) {
  Rule rule{role, pattern};
  const std::vector<std::string> names = Pattern(pattern).group_names();
  for (std::size_t place = 0; place < names.size(); ++place) {
    const std::optional<Field> field = field_called(names[place]);
    if (!field || role <= Role::memory_map) continue;
    rule.groups.push_back({place, *field, names[place]});
    rule.has_frame = rule.has_frame || (role != Role::detail && names_frame(*field));
    rule.has_only_frame = rule.has_only_frame && is_of_frame(*field);
  }
  return rule;
}

}  // namespace

std::optional<Field> field_called(std::string_view name) {
  if (name.starts_with(label_prefix) && name != label_prefix) return Field::label;
  if (name.starts_with(weight_prefix) && name != weight_prefix) return Field::weight;
  const auto* const found = std::ranges::find(field_names, name);
  return found != field_names.end() ? std::optional(static_cast<Field>(found - field_names.begin()))
                                    : std::nullopt;
}

Grammar::Grammar(const Options& definition, bool is_bare)
    : is_bare(is_bare),
      is_tree(definition.is_given("tree")),
      is_inclusive(definition.text("tree") == "inclusive"),
      is_leaf_first(definition.text("order") == "leaf_first"),
      callers_have_return_addresses(
          definition.is_given("return_addresses") ? definition.text("return_addresses") != "none" : !is_tree),
      leaves_have_return_addresses(definition.text("return_addresses") == "all"),
      strips_arguments(definition.flag("strip_arguments")),
      allows_other_lines(definition.text("other_lines") == "ignore"),
      decimal_mark(definition.text("decimal") == "point" ? DecimalMark::point : DecimalMark::comma),
      time_unit(nanoseconds_in(definition.text("time_unit")).value_or(billion)) {
  if (definition.is_given("outermost")) outermost.emplace(definition.text("outermost"));
  for (std::size_t role = 0; role < role_names.size(); ++role) {
    const std::string_view key =
        is_bare && static_cast<Role>(role) == Role::start ? "bare_start" : role_names[role];
    if (!definition.is_given(key)) continue;
    for (const std::string& pattern : definition.list(key))
      rules.push_back(rule_for(static_cast<Role>(role), pattern));
  }
  list_metrics(definition);
}

void Grammar::list_metrics(const Options& definition) {
  std::vector<Rule::Group*> weights;
  for (Rule& rule : rules) {
    for (Rule::Group& group : rule.groups) {
      if (group.field == Field::weight) weights.push_back(&group);
    }
  }
  if (std::ranges::count(weights, "weight", &Rule::Group::name) > 0)
    metrics.push_back({definition.text("metric"), definition.text("unit")});
  for (Rule::Group* const group : weights) {
    const std::string name =
        group->name == "weight" ? definition.text("metric") : group->name.substr(weight_prefix.size());
    group->metric =
        static_cast<std::size_t>(std::ranges::find(metrics, name, &Metric::name) - metrics.begin());
    if (group->metric == metrics.size()) metrics.push_back({name, ""});
  }
  if (!definition.is_given("units")) return;
  for (std::string_view pair : definition.list("units")) {
    const auto metric = std::ranges::find(metrics, take_until(pair, '='), &Metric::name);
    if (metric != metrics.end()) metric->unit = pair;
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
