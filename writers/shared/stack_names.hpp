#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "core/component/options.hpp"
#include "core/model/interned.hpp"
#include "core/model/profile_tables.hpp"
#include "writers/shared/function_names.hpp"

namespace stackpipe {

/// The id of a text that a writer shows. `none` is the empty text.
enum class NameId : std::uint32_t { none = 0 };

/// The option `root`, for writers that use StackNames.
OptionSpec root_option();

bool shows_thread_ids(const Options& options);

/// The root frame of a thread's stacks for a value of the option `root`. Empty if there is none.
std::string root_label(const ThreadText& thread, std::string_view root);

/// The texts that a writer shows for frames and for thread roots. Equal texts have the same id.
class StackNames {
 public:
  using Spelling = std::string (*)(std::string_view name);

  /// Reads the options `root`, `granularity` and, if declared, `annotate`. `spell`, if given, rewrites every
  /// text.
  StackNames(const ProfileTables& profile, const Options& options, Spelling spell = nullptr)
      : profile_(profile),
        root_(options.text("root")),
        granularity_(granularity_in(options)),
        writes_marks_(options.is_declared("annotate")),
        annotates_(writes_marks_ && options.flag("annotate")),
        spell_(spell) {}

  NameId of(FrameId frame) {
    const NameId known = by_frame_[frame];
    return known != NameId::none ? known : learn(frame);
  }

  /// The root frame of the thread's stacks, or `none`.
  NameId root_of(ThreadId thread);

  /// The name that stands for a stack with no frames.
  NameId empty_stack() { return intern("[empty]"); }

  [[nodiscard]] std::string_view text(NameId name) const {
    return (index_of(name) % 2 == 0 ? own_texts_ : profile_texts_)[id_at<TextId>(index_of(name) / 2)];
  }

  /// All ids so far are below this.
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  [[gnu::noinline]] NameId learn(FrameId frame);
  [[gnu::noinline]] NameId intern(std::string_view text);
  NameId id_of(std::string_view text, std::optional<TextId> in_profile = std::nullopt);
  bool is_also_unmarked(FrameId frame);

  const ProfileTables& profile_;
  std::string root_;
  Granularity granularity_;
  bool writes_marks_;  ///< Whether the input's marks, such as `_[k]`, are kept.
  bool annotates_;
  std::size_t frames_searched_ = 0;
  std::unordered_set<TextId> unmarked_names_;
  Spelling spell_;
  /// The texts that the profile lacks. They have the even ids, and the profile's own have the odd ones.
  InternedTexts<TextId> own_texts_;
  const InternedTexts<TextId>& profile_texts_ = profile_.symbols.texts();
  std::size_t size_ = 1;
  IdMap<FrameId, NameId> by_frame_;
  IdMap<ThreadId, std::optional<NameId>> roots_;
};

}  // namespace stackpipe
