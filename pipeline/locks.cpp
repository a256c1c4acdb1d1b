#include "pipeline/locks.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

std::string name_of(const Entry& entry) {
  const Tree* const id = find_child(entry.options, "id");
  return entry.about.name + (id != nullptr ? ' ' + in_quotes(id->data().text) : "");
}

[[noreturn]] void refuse(const Entry& entry, const Tree& lock, const std::string& place,
                         const std::string& verb, const std::string& advice = "") {
  reject_at(place, fmt::format("this {} {}, which is locked at {}{}", verb, name_of(entry),
                               lock.data().key_place, advice));
}

const Tree* lock_over(const Entry& entry) {
  return entry.outer_lock != nullptr ? entry.outer_lock : find_mark(entry, "locked");
}

/// The variables as the file that holds `lock` knew them.
Variables variables_at(const Tree& lock, std::span<const Layer> layers, Variables variables) {
  const std::string file = position_of(lock.data().key_place).file;
  for (const Layer& layer : layers) {
    variables.restore_defaults(layer.tree);
    if (position_of(layer.tree.data().place).file == file) break;
  }
  return variables;
}

/// Notes a mistake for each scalar under `value` that the variables `now` and `then` expand differently.
void compare_expansions(const Entry& entry, const Tree& value, Variables& now, Variables& then,
                        Mistakes& mistakes) {
  for (const auto& [key, child] : value) compare_expansions(entry, child, now, then, mistakes);
  if (!contains(value.data().text, "${")) return;
  Tree actual = value;
  Tree locked = value;
  // Errors in variables are reported later, when all values are expanded.
  Mistakes told_later;
  now.expand_all(actual, told_later);
  then.expand_all(locked, told_later);
  if (!told_later.is_empty() || actual.data().text == locked.data().text) return;
  mistakes.attempt([&] {
    refuse(entry, *lock_over(entry), actual.data().place, "variable changes",
           fmt::format("; it gives {} in place of {}", in_quotes(actual.data().text),
                       in_quotes(locked.data().text)));
  });
}

}  // namespace

void refuse_change(const Entry& entry, const std::string& place) {
  const Tree* const lock = lock_over(entry);
  if (lock == nullptr) return;
  const auto& options = entry.about.options;
  const auto open =
      std::ranges::find_if(options, [](const OptionSpec& spec) { return !spec.addition_mark.empty(); });
  refuse(entry, *lock, place, "changes",
         open != options.end() ? "; add: can give it more " + open->name : "");
}

void refuse_dropping(const Entry& entry, const std::string& place, const std::string& verb,
                     const Registry& registry) {
  if (const Tree* lock = lock_over(entry)) refuse(entry, *lock, place, verb);
  refuse_dropping(entry.options, "filters", place, verb, registry);
}

void refuse_dropping(Tree& holder, const std::string& section, const std::string& place,
                     const std::string& verb, const Registry& registry) {
  const Tree* const given = find_child(holder, section);
  if (given == nullptr) return;
  // Work on a copy, as opening the real entries would mark them faulty without reporting their mistakes.
  Tree list = *given;
  Mistakes told_later;
  for_each_entry_in(list, section, registry, told_later, [&](const Entry& entry) {
    if (const Tree* lock = lock_over(entry))
      refuse(entry, *lock, place, verb,
             section == "filters" ? "" : "; add: appends to the inherited " + section);
    refuse_dropping(entry, place, verb, registry);
  });
}

void check_locked_variables(Tree& pipeline, std::span<const Layer> layers, const Variables& variables,
                            const Registry& registry, Mistakes& mistakes) {
  const auto check = [&](const Entry& entry) {
    const Tree* const given = find_child(entry.options, "locked");
    const auto& specs = entry.about.options;
    if (given != nullptr && !flag_in(*given))
      mistakes.add(given->data().place, "locked must be true or false, and takes no variable");
    const Tree* const lock = lock_over(entry);
    if (lock == nullptr) return;
    Variables now = variables;
    Variables then = variables_at(*lock, layers, variables);
    for (const auto& [key, value] : entry.options) {
      const auto spec = std::ranges::find(specs, key, &OptionSpec::name);
      if (spec != specs.end() ? spec->shapes_result && !spec->is_path() : key == "enabled")
        compare_expansions(entry, value, now, then, mistakes);
    }
  };
  for (const std::string section : sections) {
    for_each_entry(pipeline, section, registry, mistakes, [&](const Entry& entry) {
      check(entry);
      if (section != "writers") return;
      for_each_entry(entry.options, "filters", registry, mistakes, [&](const Entry& own) {
        check({own.about, own.options, lock_over(entry)});
      });
    });
  }
}

}  // namespace stackpipe
