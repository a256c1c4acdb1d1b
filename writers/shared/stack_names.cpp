#include "writers/shared/stack_names.hpp"

#include <algorithm>

namespace stackpipe {
namespace {

/// Returns the suffix with which the FlameGraph scripts mark the frame's kind.
std::string_view mark_of(const FrameText& frame) {
  if (!frame.mark.empty()) return frame.mark;
  if (frame.kind == CodeKind::kernel) return "_[k]";
  if (frame.inlined) return "_[i]";
  return frame.kind == CodeKind::jit ? "_[j]" : "";
}

}  // namespace

OptionSpec root_option() {
  return {.name = "root",
          .type = OptionType::choice,
          .default_value = "thread",
          .help = "The root frame for a thread that has a name: the name, name-PID, name-PID/TID or none.",
          .choices = {"thread", "pid", "tid", "none"}};
}

std::string root_label(const ThreadText& thread, std::string_view root) {
  if (root == "none") return {};
  const auto spell_id = [](std::int64_t id) { return id == unknown_id ? "?" : std::to_string(id); };
  std::string label(thread.name);
  std::replace(label.begin(), label.end(), ' ', '_');
  if (root == "thread" || (thread.pid == unknown_id && thread.tid == unknown_id)) return label;
  return label + (label.empty() ? "" : "-") + spell_id(thread.pid) +
         (root == "tid" ? '/' + spell_id(thread.tid) : "");
}

NameId StackNames::root_of(ThreadId thread) {
  std::optional<NameId>& root = roots_[thread];
  if (!root) root = intern(root_label(profile_.symbols.thread(thread), root_));
  return *root;
}

NameId StackNames::learn(FrameId frame) {
  const FrameText text = profile_.symbols.frame(frame);
  std::string label = frame_label(text, granularity_);
  if (annotates_ || (writes_marks_ && !text.mark.empty() && !is_also_unmarked(frame))) label += mark_of(text);
  if (spell_ != nullptr) label = spell_(label);
  return by_frame_[frame] = label == text.name ? texts_.borrow(text.name) : texts_.intern(label);
}

/// If only one side of a comparison has marks, they are dropped, or the two sides' stacks would not match.
bool StackNames::is_also_unmarked(FrameId frame) {
  if (!profile_.has_baseline()) return false;
  const Symbols& symbols = profile_.symbols;
  for (; frames_searched_ < symbols.frame_count(); ++frames_searched_) {
    const auto other = id_at<FrameId>(frames_searched_);
    if (symbols.frame(other).mark.empty()) unmarked_names_.insert(symbols.name_id(other));
  }
  return unmarked_names_.contains(symbols.name_id(frame));
}

NameId StackNames::intern(std::string_view text) {
  return spell_ != nullptr ? texts_.intern(spell_(text)) : texts_.intern(text);
}

}  // namespace stackpipe
