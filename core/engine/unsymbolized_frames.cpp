#include "core/engine/unsymbolized_frames.hpp"

#include <fmt/core.h>

#include "core/text/escape.hpp"

namespace stackpipe {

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
                  "the filter symbolize names them from their binaries",
                  in_quotes(*first_name)));
}

}  // namespace stackpipe
