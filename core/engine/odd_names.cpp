#include "core/engine/odd_names.hpp"

#include <fmt/core.h>

#include <map>

#include "core/text/escape.hpp"
#include "core/text/invisible.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

/// A tab is at home in a line, but in a name it mostly stands where a space was.
std::string_view odd_part_of(std::string_view name) {
  if (is_plain_ascii(name)) return {};
  return contains(name, "\t") ? "a tab" : invisible_part_of(name);
}

}  // namespace

void warn_of_odd_names(const Profile& profile, Notes& notes) {
  std::vector<bool> is_odd(profile.symbols.frame_count());
  const auto name_of = [&](FrameId id) { return profile.symbols.frame(id).name; };
  for (std::size_t i = 0; i < is_odd.size(); ++i)
    is_odd[i] = !odd_part_of(name_of(id_at<FrameId>(i))).empty();
  if (std::find(is_odd.begin(), is_odd.end(), true) == is_odd.end()) return;

  // Of those that are in a stack, the first by name, so that ids do not matter.
  std::map<std::string_view, std::string_view> examples;
  for (std::size_t i = 1; i < profile.stacks.size(); ++i) {
    const FrameId frame = profile.stacks.key(id_at<StackId>(i));
    if (!is_odd[index_of(frame)]) continue;
    is_odd[index_of(frame)] = false;
    std::string_view& example =
        examples.try_emplace(odd_part_of(name_of(frame)), name_of(frame)).first->second;
    example = std::min(example, name_of(frame));
  }
  for (const auto& [part, example] : examples)
    notes.warn(
        fmt::format("names such as {} hold {}, which was kept as part of them", in_quotes(example), part));
}

void warn_of_unsymbolized_frames(const Profile& profile, Notes& notes) {
  std::vector<bool> is_unsymbolized(profile.symbols.frame_count());
  for (std::size_t i = 0; i < is_unsymbolized.size(); ++i)
    is_unsymbolized[i] = profile.symbols.frame(id_at<FrameId>(i)).unsymbolized;
  if (std::find(is_unsymbolized.begin(), is_unsymbolized.end(), true) == is_unsymbolized.end()) return;
  std::optional<std::string_view> first_name;
  for (std::size_t i = 1; i < profile.stacks.size(); ++i) {
    const FrameId frame = profile.stacks.key(id_at<StackId>(i));
    if (!is_unsymbolized[index_of(frame)]) continue;
    const std::string_view name = profile.symbols.frame(frame).name;
    first_name = std::min(first_name.value_or(name), name);
  }
  if (!first_name) return;
  notes.warn(
      fmt::format("frames such as {} have only an address, so their functions cannot be told apart; "
                  "symbolize the profile first",
                  in_quotes(*first_name)));
}

}  // namespace stackpipe
