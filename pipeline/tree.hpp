#pragma once

#include <boost/property_tree/ptree.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {

/// One node of a pipeline as it was written.
struct Setting {
  enum class Kind { nothing, scalar, list, map };

  Kind kind = Kind::nothing;
  std::string text{};
  std::string place{};      ///< "file:line:column", or the argument that it came from.
  std::string key_place{};  ///< The place of the node's key, in a map.
  std::string home{};       ///< The value of ${here}. Empty if variables are not expanded in `text`.
  bool is_faulty = false;   ///< A mistake in the node was noted, so it is not checked further.
  bool is_from_preset = false;
  /// The folder of the pipeline file that gave the node. Empty if the user gave it, who is trusted.
  std::string file_folder{};
  std::string dropped_at{};  ///< For an inherited gate, the place of the `writers:` that would replace it.
};

/// The items of a list have empty keys. Keys may hold dots, so ptree's paths are not used.
using Tree = boost::property_tree::basic_ptree<std::string, Setting>;

inline Tree* find_child(Tree& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.not_found() ? nullptr : &found->second;
}

inline const Tree* find_child(const Tree& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.not_found() ? nullptr : &found->second;
}

inline Tree& add_child(Tree& parent, const std::string& key, const Tree& child) {
  return parent.push_back({key, child})->second;
}

inline Tree& put_child(Tree& map, const std::string& key, const Tree& child) {
  map.erase(key);
  return add_child(map, key, child);
}

inline Tree make_node(Setting::Kind kind, const std::string& place, std::string_view text = {}) {
  return Tree(Setting{kind, std::string(text), place, place});
}

inline bool is(const Tree& node, Setting::Kind kind) { return node.data().kind == kind; }

/// The value of `key`, which starts as an empty list at `place` if there is none.
inline Tree& list_in(Tree& map, const std::string& key, const std::string& place) {
  Tree* const list = find_child(map, key);
  return list != nullptr ? *list : add_child(map, key, make_node(Setting::Kind::list, place));
}

/// The items of a list. Any other value counts as a list of itself, and nothing as an empty one.
std::vector<const Tree*> items_of(const Tree& node);

/// Calls `visit` with the Setting of `tree` and of each of its descendants.
template <typename Visit>
void for_each_setting(Tree& tree, const Visit& visit) {
  visit(tree.data());
  for (auto& [key, child] : tree) for_each_setting(child, visit);
}

void set_home(Tree& tree, const std::string& home);

[[noreturn]] inline void reject_at(const std::string& place, const std::string& cause) {
  throw PlacedError(place, cause);
}

struct Position {
  std::string file;
  std::size_t line = 0;  ///< From 1, as is the column. 0 for a place that is in no file.
  std::size_t column = 0;

  friend auto operator<=>(const Position&, const Position&) = default;
};

Position position_of(const std::string& place);

/// Reads one YAML document, under limits on its size, its depth and what its aliases expand to. Duplicate
/// keys are errors, and `<<` merges. With `is_file`, places have a line and a column after `origin`.
/// Documents under one common limit share a `weight`, which starts at 0.
Tree parse_yaml(std::string_view text, const std::string& origin, bool is_file,
                std::size_t* weight = nullptr);

}  // namespace stackpipe
