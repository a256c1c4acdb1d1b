// What `locked: true` forbids. Each refusal is a PlacedError at the change that names the lock's place.
#pragma once

#include <span>

#include "pipeline/layers.hpp"
#include "pipeline/variables.hpp"

namespace stackpipe {

/// Refuses any change at `place` to a locked entry, or to a filter of a locked writer.
void refuse_change(const Entry& entry, const std::string& place);

/// Refuses to drop an entry that is locked, or whose own filters hold a lock. `verb` is for the message.
void refuse_dropping(const Entry& entry, const std::string& place, const std::string& verb,
                     const Registry& registry);
/// Refuses to drop any such entry in a section of `holder`.
void refuse_dropping(Tree& holder, const std::string& section, const std::string& place,
                     const std::string& verb, const Registry& registry);

/// Notes a mistake if overriding a variable's default changes an option of a locked entry. Paths and
/// options of appearance are exempt. It also notes a `locked` that is not a plain true or false.
void check_locked_variables(Tree& pipeline, std::span<const Layer> layers, const Variables& variables,
                            const Registry& registry, Mistakes& mistakes);

}  // namespace stackpipe
