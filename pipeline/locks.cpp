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

class VariableCheck {
 public:
  VariableCheck(const Entry& entry, const Tree& lock, Variables now, Variables then, Mistakes& mistakes)
      : entry_(entry), lock_(lock), now_(std::move(now)), then_(std::move(then)), mistakes_(mistakes) {}

  void check(const Tree& value) {
    for (const auto& [key, child] : value) check(child);
    if (!contains(value.data().text, "${")) return;
    Tree now = value;
    Tree then = value;
    // Errors in variables are reported later, when all values are expanded.
    Mistakes told_later;
    now_.expand_all(now, told_later);
    then_.expand_all(then, told_later);
    if (!told_later.is_empty() || now.data().text == then.data().text) return;
    mistakes_.attempt([&] {
      refuse(entry_, lock_, now.data().place, "variable changes",
             fmt::format("; it gives {} in place of {}", in_quotes(now.data().text),
                         in_quotes(then.data().text)));
    });
  }

 private:
  const Entry& entry_;
  const Tree& lock_;
  Variables now_;
  Variables then_;
  Mistakes& mistakes_;
};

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

void Locks::refuse_dropping(const Entry& entry, const std::string& place, const std::string& verb) const {
  if (const Tree* lock = lock_over(entry)) refuse(entry, *lock, place, verb);
  refuse_dropping(entry.options, "filters", place, verb);
}

void Locks::refuse_dropping(Tree& holder, const std::string& section, const std::string& place,
                            const std::string& verb) const {
  const Tree* const given = find_child(holder, section);
  if (given == nullptr) return;
  // Work on a copy, as opening the real entries would mark them faulty without reporting their mistakes.
  Tree list = *given;
  Mistakes told_later;
  for_each_entry_in(list, section, registry_, told_later, [&](const Entry& entry) {
    if (const Tree* lock = lock_over(entry))
      refuse(entry, *lock, place, verb,
             section == "filters" ? "" : "; add: appends to the inherited " + section);
    refuse_dropping(entry, place, verb);
  });
}

void Locks::check_variables(Tree& pipeline, std::span<const Layer> layers, const Variables& variables,
                            Mistakes& mistakes) const {
  const auto check = [&](const Entry& entry) {
    const Tree* const given = find_child(entry.options, "locked");
    const auto& specs = entry.about.options;
    if (given != nullptr && std::ranges::count(specs, "locked", &OptionSpec::name) == 0 &&
        !OptionSpec{.type = OptionType::flag}.normalize(given->data().text))
      mistakes.add(given->data().place, "locked must be true or false, and takes no variable");
    const Tree* const lock = lock_over(entry);
    if (lock == nullptr) return;
    VariableCheck values(entry, *lock, variables, variables_at(*lock, layers, variables), mistakes);
    for (const auto& [key, value] : entry.options) {
      const auto spec = std::ranges::find(specs, key, &OptionSpec::name);
      if (spec != specs.end() ? spec->shapes_result && !spec->is_path() : key == "enabled")
        values.check(value);
    }
  };
  for (const std::string section : sections) {
    for_each_entry(pipeline, section, registry_, mistakes, [&](const Entry& entry) {
      check(entry);
      if (section != "writers") return;
      for_each_entry(entry.options, "filters", registry_, mistakes, [&](const Entry& own) {
        check({own.about, own.options, lock_over(entry)});
      });
    });
  }
}

}  // namespace stackpipe
