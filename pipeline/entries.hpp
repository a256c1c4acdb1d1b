#pragma once

#include <array>
#include <string>

#include "core/component/registry.hpp"
#include "pipeline/mistakes.hpp"
#include "pipeline/tree.hpp"

namespace stackpipe {

inline constexpr std::array sections{"readers", "baseline", "filters", "writers"};

/// An item of a section in its long form.
struct Entry {
  const About& about;
  /// A map. Beside the component's own, it may have `id`, `enabled`, `locked`, a filter's `optional` and a
  /// writer's `filters`.
  Tree& options;
  const Tree* outer_lock = nullptr;  ///< The `locked` of the writer whose own filter it is.
};

/// The entry's `locked` or `optional`, if that is true. These keys are younger than the plugin interface, so
/// a component's own option of that name wins.
const Tree* find_mark(const Entry& entry, const std::string& key);

/// Checks that `item` names one component for that list, and rewrites a bare name or a lone value as
/// `name: {option: value}`. A key such as `id` beside the name moves among the options.
Entry open_entry(Tree& item, const std::string& list_name, const Registry& registry);

/// Checks that the value of a section is a list. Nothing at all counts as an empty one.
Tree& open_section(Tree& value, const std::string& section);

using VisitEntry = std::function<void(const Entry&)>;

/// Opens each item of a section's value. One that cannot be is noted and marked as faulty.
void for_each_entry_in(Tree& list, const std::string& section, const Registry& registry, Mistakes& mistakes,
                       const VisitEntry& visit);

/// The same for a section of a map, which need not have it.
void for_each_entry(Tree& holder, const std::string& section, const Registry& registry, Mistakes& mistakes,
                    const VisitEntry& visit);

/// Gives `added` each option that is shared and that it lacks, from the first of `writers` that has it.
void take_shared_options(const Entry& added, Tree writers, const Registry& registry);

/// All entries of a pipeline that have an id, a writer's own filters too. Wrong and repeated ids are noted.
class EntriesById {
 public:
  EntriesById(Tree& pipeline, const Registry& registry, Mistakes& mistakes);

  /// Throws at `place` if there is none, unless it may be one of those that could not be opened.
  [[nodiscard]] const Entry* find(const std::string& id, const std::string& place) const;

 private:
  void add(const Entry& entry, Mistakes& mistakes);

  std::map<std::string, Entry> entries_;
  bool has_faulty_ = false;
};

}  // namespace stackpipe
