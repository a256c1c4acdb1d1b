#pragma once

#include <optional>

#include "core/component/component.hpp"
#include "core/text/pattern.hpp"
#include "filters/shared/stack_map.hpp"

namespace stackpipe {

/// Matches frames against the options that `options` lists. The patterns run once for each distinct frame.
class FrameMatcher {
 public:
  static std::vector<OptionSpec> options(const std::string& help) {
    return {
        {.name = "match", .type = OptionType::pattern, .help = help, .is_required = true},
        {.name = "field",
         .type = OptionType::choice,
         .default_value = "function",
         .help = "The field that the pattern is matched against.",
         .choices = {"function", "module", "file"}},
        {.name = "file",
         .type = OptionType::pattern,
         .help = "An RE2 pattern that the frame's file must match too."},
        {.name = "start_line",
         .type = OptionType::integer,
         .help =
             "The first line that the function must have. It tells apart functions of one name and file."}};
  }

  static Needs needs(const Options& options) {
    return {.lines = options.text("field") == "file" || options.is_given("file") ||
                     options.is_given("start_line")};
  }

  FrameMatcher(const Options& options, const ProfileTables& profile)
      : profile_(profile),
        pattern_(options.text("match")),
        file_(options.text("file")),
        start_line_(options.is_given("start_line") ? std::optional(options.integer("start_line"))
                                                   : std::nullopt),
        field_(options.text("field") == "module" ? &FrameText::module
               : options.text("field") == "file" ? &FrameText::file
                                                 : &FrameText::name),
        anywhere_(profile, false) {}

  /// Whether the innermost frame of `stack` matches.
  bool matches_leaf(StackId stack) {
    if (stack == StackId::empty) return false;
    const FrameId frame = profile_.stacks.key(stack);
    std::optional<bool>& known = frames_[frame];
    if (!known) {
      const FrameText text = profile_.symbols.frame(frame);
      // A pattern such as `_\[k\]$` picks frames by their mark.
      known = pattern_.matches(text.*field_) || (field_ == &FrameText::name && !text.mark.empty() &&
                                                 pattern_.matches(profile_.symbols.name_with_mark(frame)));
      known = *known && file_.matches(text.file) && text.start_line == start_line_.value_or(text.start_line);
    }
    has_matched_ = has_matched_ || *known;
    return *known;
  }

  bool matches_any(StackId stack) {
    return anywhere_.get(stack,
                         [&](bool in_callers, StackId callee) { return in_callers || matches_leaf(callee); });
  }

  [[nodiscard]] bool has_matched() const { return has_matched_; }

 private:
  const ProfileTables& profile_;
  Pattern pattern_;
  Pattern file_;
  std::optional<std::uint64_t> start_line_;
  std::string_view FrameText::*field_;
  bool has_matched_ = false;
  IdMap<FrameId, std::optional<bool>> frames_;
  StackMap<bool> anywhere_;
};

}  // namespace stackpipe
