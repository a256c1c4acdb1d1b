#pragma once

#include <string>

#include "core/component/registry.hpp"
#include "core/config/tree.hpp"

namespace stackpipe {

/// An item of `readers`, `filters` or `writers` in its long form.
struct Entry {
  const About& about;
  Tree& options;  ///< A map.
};

/// Checks that `item` names one component for that list, and rewrites a bare name or a lone value as
/// `name: {option: value}`.
Entry open_entry(Tree& item, const std::string& list_name, const Registry& registry);

/// Checks that the value of a section is a list. Nothing at all counts as an empty one.
Tree& open_section(Tree& value, const std::string& section);

}  // namespace stackpipe
