#pragma once

#include <array>
#include <string>

#include "core/component/registry.hpp"
#include "pipeline/mistakes.hpp"
#include "pipeline/tree.hpp"

namespace stackpipe {

inline constexpr std::array sections{"readers", "baseline", "filters", "writers"};

/// An item of a section in its long form, `name: {option: value}`.
struct Entry {
  const About& about;
  /// A map of the component's options. It may also have `id`, `enabled`, `locked`, a filter's `optional` and
  /// a writer's `filters`.
  Tree& options;
  const Tree* outer_lock = nullptr;  ///< For a writer's own filter, that writer's `locked` node.
};

/// Returns "true" or "false" for a node that holds a flag in any of its spellings.
inline std::optional<std::string> flag_in(const Tree& node) {
  return OptionSpec{.type = OptionType::flag}.normalize(node.data().text);
}

/// Returns the entry's `locked` or `optional` node if its value is true.
const Tree* find_mark(const Entry& entry, const std::string& key);

/// Checks that `item` names one component for that list, and rewrites a bare name or a lone value as
/// `name: {option: value}`. A key such as `id` beside the name moves among the options.
Entry open_entry(Tree& item, const std::string& list_name, const Registry& registry);

/// Checks that the value of a section is a list. A missing value counts as an empty list.
Tree& open_section(Tree& value, const std::string& section);

using VisitEntry = std::function<void(const Entry&)>;

/// Calls `open_entry` and `visit` for each item. An invalid item is noted as a mistake and marked faulty.
void for_each_entry_in(Tree& list, const std::string& section, const Registry& registry, Mistakes& mistakes,
                       const VisitEntry& visit);

/// Like `for_each_entry_in`, for the section of the map `holder`, if it has that section.
void for_each_entry(Tree& holder, const std::string& section, const Registry& registry, Mistakes& mistakes,
                    const VisitEntry& visit);

/// Gives `added` each option that is shared and that it lacks, from the first of `writers` that has it.
void take_shared_options(const Entry& added, Tree writers, const Registry& registry);

/// All entries of a pipeline that have an id, a writer's own filters too. Wrong and repeated ids are noted.
class EntriesById {
 public:
  EntriesById(Tree& pipeline, const Registry& registry, Mistakes& mistakes);

  /// Throws at `place` for an unknown id, but returns null if the id may belong to a faulty entry.
  [[nodiscard]] const Entry* find(const std::string& id, const std::string& place) const;

 private:
  void add(const Entry& entry, Mistakes& mistakes);

  std::map<std::string, Entry> entries_;
  bool has_faulty_ = false;
};

}  // namespace stackpipe
