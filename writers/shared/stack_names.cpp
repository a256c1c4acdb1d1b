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

bool shows_thread_ids(const Options& options) {
  return options.text("root") == "pid" || options.text("root") == "tid";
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
  return by_frame_[frame] = label == text.name ? id_of(label, profile_.symbols.name_id(frame)) : id_of(label);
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
  return spell_ != nullptr ? id_of(spell_(text)) : id_of(text);
}

/// The own texts come first, so that a text keeps its id if a filter adds it to the profile later.
NameId StackNames::id_of(std::string_view text, std::optional<TextId> in_profile) {
  if (own_texts_.find(text)) {
    in_profile.reset();
  } else if (!in_profile) {
    in_profile = profile_.symbols.find(text);
  }
  const std::size_t index =
      in_profile ? 2 * index_of(*in_profile) + 1 : 2 * index_of(own_texts_.intern(text));
  size_ = std::max(size_, index + 1);
  return id_at<NameId>(index);
}

}  // namespace stackpipe
