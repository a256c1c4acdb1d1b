#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/component/filter.hpp"
#include "core/text/strings.hpp"
#include "filters/shared/stack_map.hpp"

namespace stackpipe {

/// A filter that rewrites one text of every frame, once for each distinct frame.
class FrameRenamer final : public Filter {
 public:
  /// Gives the new text for a frame.
  using Rewrite = std::function<std::string(const FrameText&)>;

  FrameRenamer(ProfileTables& profile, std::string_view FrameText::*text, Rewrite rewrite)
      : profile_(profile), text_(text), rewrite_(std::move(rewrite)), stacks_(profile, StackId::empty) {}

  void push(const Sample& sample, Outlet& out) override {
    out.pass(sample, stacks_.get(sample.stack, [&](StackId caller, StackId stack) {
      return profile_.stacks.child(caller, renamed(profile_.stacks.key(stack)));
    }));
  }

  [[nodiscard]] bool has_matched() const override { return has_matched_; }

 private:
  FrameId renamed(FrameId id) {
    std::optional<FrameId>& known = frames_[id];
    if (known) return *known;
    FrameText frame = profile_.symbols.frame(id);
    std::string text = rewrite_(frame);
    // A rule that leaves the name alone may be about its mark, such as `_[j]`.
    if (text_ == &FrameText::name && !frame.mark.empty() && text == frame.name) {
      FrameText marked = frame;
      marked.name = profile_.symbols.name_with_mark(id);
      if (std::string other = rewrite_(marked); !contains(other, frame.mark)) {
        text = std::move(other);
        frame.mark = {};
      }
    }
    frame.*text_ = text;
    known = profile_.symbols.intern(frame);
    has_matched_ = has_matched_ || *known != id;
    return *known;
  }

  ProfileTables& profile_;
  std::string_view FrameText::*text_;
  Rewrite rewrite_;
  IdMap<FrameId, std::optional<FrameId>> frames_;
  StackMap<StackId> stacks_;
  bool has_matched_ = false;
};

}  // namespace stackpipe
