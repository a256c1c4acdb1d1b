#include "writers/shared/stack_names.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace stackpipe {

OptionSpec root_option() {
  return {.name = "root",
          .type = OptionType::choice,
          .default_value = "thread",
          .help =
              "What stands before the stacks of a thread that has a name: the name, name-PID, name-PID/TID "
              "or nothing.",
          .choices = {"thread", "pid", "tid", "none"}};
}

NameId StackNames::root_of(ThreadId thread) {
  std::optional<NameId>& root = roots_[thread];
  if (root) return *root;
  const ThreadText text = profile_.symbols.thread(thread);
  const auto spell_id = [](std::int64_t id) { return id == unknown_id ? "?" : std::to_string(id); };
  std::string label(text.name);
  std::replace(label.begin(), label.end(), ' ', '_');
  const bool shows_ids =
      (root_ == "pid" || root_ == "tid") && (text.pid != unknown_id || text.tid != unknown_id);
  if (shows_ids) {
    label +=
        (label.empty() ? "" : "-") + spell_id(text.pid) + (root_ == "tid" ? '/' + spell_id(text.tid) : "");
  }
  root = root_ == "none" || label.empty() ? NameId::none : intern(label);
  return *root;
}

NameId StackNames::learn(FrameId frame) {
  const std::string_view name = profile_.symbols.frame(frame).name;
  return by_text_[profile_.symbols.name_id(frame)] = intern(name.empty() ? "[unknown]" : name);
}

NameId StackNames::intern(std::string_view text) {
  return spell_ != nullptr ? texts_.intern(spell_(text)) : texts_.intern(text);
}

}  // namespace stackpipe
