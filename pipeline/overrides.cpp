#include "pipeline/overrides.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "pipeline/locks.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

/// One `--set PATH=VALUE`.
class Assignment {
 public:
  Assignment(std::string_view setting, const std::string& home, const Registry& registry)
      : place_("--set " + printable(setting)), home_(home), registry_(registry), value_(setting) {
    path_ = take_until(value_, '=');
    if (!contains(setting, "=") || path_.empty())
      reject_at(place_, "write it as PATH=VALUE, such as writers.0.title=X");
  }

  void apply(Tree& pipeline, Mistakes& mistakes) {
    if (consume_prefix(path_, "limits."))
      return assign(*find_child(pipeline, "limits"), std::string(path_),
                    make_node(Kind::scalar, place_, value_));
    Tree* holder = &pipeline;
    while (holder != nullptr) {
      const std::string key = next_key();
      const bool is_section = std::ranges::count(sections, key) > 0;
      if (is_section && path_.empty()) {
        refuse_dropping(*holder, key, place_, "replaces", registry_);
        return assign(*holder, key, parse_yaml(value_, place_, false));
      }
      if (key == "vars") reject_at(place_, "a variable is set with --var NAME=VALUE");
      if (!is_section && (holder != &pipeline || path_.empty()))
        reject_at(place_,
                  "a path is an entry's id or place, and then an option: debounce.count or writers.0.title");
      const std::string which = is_section ? next_key() : key;
      if (!is_digits(which)) {
        const EntriesById entries(pipeline, registry_, mistakes);
        const Entry* const entry = entries.find(which, place_);
        holder = entry != nullptr ? enter(*entry) : nullptr;
        continue;
      }
      Tree& item = item_at(*holder, key, which);
      if (path_.empty()) {
        if (!item.data().is_faulty)
          refuse_dropping(open_entry(item, key, registry_), place_, "replaces", registry_);
        return set_home(item = parse_yaml(value_, place_, false), home_);
      }
      holder = item.data().is_faulty ? nullptr : enter(open_entry(item, key, registry_));
    }
  }

 private:
  std::string next_key() { return std::string(take_until(path_, '.')); }

  /// Sets the option that the rest of the path names. If the path goes on, returns the options.
  Tree* enter(const Entry& entry) {
    refuse_change(entry, place_);
    consume_prefix(path_, entry.about.name + '.');
    if (contains(path_, ".") || path_ == "filters") return &entry.options;
    assign(entry.options, std::string(path_), option_value(entry));
    return nullptr;
  }

  Tree& item_at(Tree& holder, const std::string& section, const std::string& number) {
    Tree* const list = find_child(holder, section);
    const std::size_t size = list == nullptr ? 0 : open_section(*list, section).size();
    const auto index = parse_integer<std::size_t>(number);
    if (list == nullptr || !index || *index >= size)
      reject_at(place_, fmt::format("{} has no entry {}; it has {}, counted from 0", section,
                                    in_quotes(number), size));
    return std::next(list->begin(), static_cast<std::ptrdiff_t>(*index))->second;
  }

  /// Takes the value literally, so that a title may hold anything. Only a list is parsed as YAML.
  [[nodiscard]] Tree option_value(const Entry& entry) const {
    const bool takes_list = std::ranges::any_of(
        entry.about.options, [&](const OptionSpec& spec) { return spec.name == path_ && spec.takes_list(); });
    if (takes_list && value_.starts_with('[') && value_.ends_with(']'))
      return parse_yaml(value_, place_, false);
    return make_node(Kind::scalar, place_, value_);
  }

  void assign(Tree& map, const std::string& key, const Tree& value) const {
    Tree& assigned = put_child(map, key, value);
    assigned.data().key_place = place_;
    set_home(assigned, home_);
  }

  std::string place_;
  const std::string& home_;
  const Registry& registry_;
  std::string_view path_;
  std::string_view value_;
};

}  // namespace

void apply_compare(Tree& pipeline, const std::string& compare, const Registry& registry, Mistakes& mistakes) {
  if (compare.empty()) return;
  const std::string place = "--compare " + printable(compare);
  bool is_used = false;
  for_each_entry(pipeline, "writers", registry, mistakes, [&](const Entry& writer) {
    if (!writer.about.has_option("compare")) return;
    is_used = true;
    refuse_change(writer, place);
    put_child(writer.options, "compare", make_node(Kind::scalar, place, compare));
  });
  if (!is_used) mistakes.attempt([&] { reject_at(place, "no writer here has the option compare"); });
}

void apply_settings(Tree& pipeline, const std::vector<std::string>& settings, const std::string& home,
                    const Registry& registry, Mistakes& mistakes) {
  for (const std::string& setting : settings)
    mistakes.attempt([&] { Assignment(setting, home, registry).apply(pipeline, mistakes); });
}

}  // namespace stackpipe
