#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/component/options.hpp"
#include "core/model/interned.hpp"
#include "core/model/profile.hpp"

namespace stackpipe {

/// A text as a writer shows it. `none` is no text at all.
enum class NameId : std::uint32_t { none = 0 };

/// The option `root`, for writers that use StackNames.
OptionSpec root_option();

/// The texts that a writer shows for frames and for the threads before them. Equal texts have one id.
class StackNames {
 public:
  using Spelling = std::string (*)(std::string_view name);

  /// `root` is the value of the option. `spell` rewrites every text, if it is given.
  StackNames(const Profile& profile, std::string root, Spelling spell = nullptr)
      : profile_(profile), root_(std::move(root)), spell_(spell) {}

  NameId of(FrameId frame) {
    const NameId known = by_text_[profile_.symbols.name_id(frame)];
    return known != NameId::none ? known : learn(frame);
  }

  /// What stands before the thread's stacks, or `none`.
  NameId root_of(ThreadId thread);

  /// What stands for a stack with no frames.
  NameId empty_stack() { return intern("[empty]"); }

  [[nodiscard]] std::string_view text(NameId name) const { return texts_[name]; }
  [[nodiscard]] std::size_t size() const { return texts_.size(); }

 private:
  NameId learn(FrameId frame);
  NameId intern(std::string_view text);

  const Profile& profile_;
  std::string root_;
  Spelling spell_;
  InternedTexts<NameId> texts_;
  IdMap<TextId, NameId> by_text_;
  IdMap<ThreadId, std::optional<NameId>> roots_;
};

}  // namespace stackpipe
