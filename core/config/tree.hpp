#pragma once

#include <boost/property_tree/ptree.hpp>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace stackpipe {

/// One node of a pipeline as it was written.
struct Setting {
  enum class Kind { nothing, scalar, list, map };

  Kind kind = Kind::nothing;
  std::string text{};
  std::string place{};      ///< "file:line:column", or the argument that it came from.
  std::string key_place{};  ///< The same for its key, in a map.
};

/// The items of a list have empty keys. Keys may hold dots, so ptree's paths are not used.
using Tree = boost::property_tree::basic_ptree<std::string, Setting>;

inline Tree* find_child(Tree& map, const std::string& key) {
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

[[noreturn]] inline void reject_at(const std::string& place, const std::string& cause) {
  throw UsageError(place + ": " + cause);
}

/// Reads one YAML document, under limits on its size, its depth and what its aliases expand to. Duplicate
/// keys are errors, and `<<` merges. With `is_file`, places have a line and a column after `origin`.
Tree parse_yaml(std::string_view text, const std::string& origin, bool is_file);

}  // namespace stackpipe
