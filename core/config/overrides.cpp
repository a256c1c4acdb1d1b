#include "core/config/overrides.hpp"

#include <fmt/core.h>

#include "core/config/entries.hpp"
#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

using Kind = Setting::Kind;

/// One `--set PATH=VALUE`.
class Assignment {
 public:
  Assignment(std::string_view setting, const Registry& registry)
      : place_("--set " + printable(setting)), registry_(registry), value_(setting) {
    path_ = take_until(value_, '=');
    if (!contains(setting, "=") || path_.empty())
      reject_at(place_, "write it as PATH=VALUE, such as writers.0.title=X");
  }

  void apply(Tree& pipeline) {
    Tree* holder = &pipeline;
    for (std::string key = next_key();; key = next_key()) {
      if (path_.empty()) return assign(*holder, key, parse_yaml(value_, place_, false));
      if (key != "readers" && key != "baseline" && key != "filters" && key != "writers") {
        reject_at(place_, fmt::format("unknown key {}; {}", in_quotes(key),
                                      suggest(key, {"readers", "baseline", "filters", "writers"})));
      }
      Tree& item = next_item(*holder, key);
      if (path_.empty()) {
        item = parse_yaml(value_, place_, false);
        return;
      }
      const Entry entry = open_entry(item, key, registry_);
      consume_prefix(path_, item.front().first + '.');
      if (!contains(path_, ".") && path_ != "filters")
        return assign(entry.options, std::string(path_), option_value(entry));
      holder = &entry.options;
    }
  }

 private:
  std::string next_key() { return std::string(take_until(path_, '.')); }

  Tree& next_item(Tree& holder, const std::string& section) {
    Tree* const list = find_child(holder, section);
    const std::size_t size = list == nullptr ? 0 : open_section(*list, section).size();
    const std::string key = next_key();
    const auto index = parse_integer<std::size_t>(key);
    if (list == nullptr || !index || *index >= size) {
      reject_at(place_,
                fmt::format("{} has no entry {}; it has {}, counted from 0", section, in_quotes(key), size));
    }
    return std::next(list->begin(), static_cast<std::ptrdiff_t>(*index))->second;
  }

  /// The text as it is, so that a title may hold anything; only a list is YAML.
  [[nodiscard]] Tree option_value(const Entry& entry) const {
    const bool takes_list =
        std::any_of(entry.about.options.begin(), entry.about.options.end(),
                    [&](const OptionSpec& spec) { return spec.name == path_ && spec.takes_list(); });
    if (takes_list && value_.starts_with('[') && value_.ends_with(']'))
      return parse_yaml(value_, place_, false);
    return make_node(Kind::scalar, place_, value_);
  }

  void assign(Tree& map, const std::string& key, const Tree& value) const {
    put_child(map, key, value).data().key_place = place_;
  }

  std::string place_;
  const Registry& registry_;
  std::string_view path_;
  std::string_view value_;
};

}  // namespace

void apply_overrides(Tree& pipeline, const Overrides& overrides, const Registry& registry) {
  for (const std::string& setting : overrides.settings) Assignment(setting, registry).apply(pipeline);

  Tree* const readers = find_child(pipeline, "readers");
  if (overrides.inputs.empty() || readers == nullptr || open_section(*readers, "readers").empty()) return;
  Tree paths = make_node(Kind::list, "INPUT");
  for (const std::string& input : overrides.inputs)
    add_child(paths, "", make_node(Kind::scalar, "INPUT", input));
  put_child(open_entry(readers->front().second, "readers", registry).options, "path", paths);
}

}  // namespace stackpipe
