#include "symbolizer/missing_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/text/escape.hpp"
#include "core/text/numbers.hpp"

namespace stackpipe {

std::string describe_missing_names(std::vector<MissingNames> modules, std::uint64_t all_frames,
                                   std::string_view noun) {
  std::erase_if(modules, [](const MissingNames& module) { return module.frames == 0; });
  if (modules.empty()) return {};
  std::ranges::sort(modules, [](const MissingNames& a, const MissingNames& b) {
    return std::tie(b.frames, a.module, a.advice) < std::tie(a.frames, b.module, b.advice);
  });
  const auto share_of = [&](std::span<const MissingNames> some) {
    double frames = 0;
    for (const MissingNames& module : some) frames += static_cast<double>(module.frames);
    return format_share(frames / static_cast<double>(all_frames));
  };
  const std::size_t shown = std::min<std::size_t>(modules.size(), 4);
  std::string text = fmt::format("{} of {} have no name", share_of(modules), noun);
  for (const MissingNames& module : std::span(modules).first(shown)) {
    text += fmt::format("\n         {} in {}: {}", share_of({&module, 1}),
                        module.module.empty() ? "no module" : printable(module.module), module.advice);
  }
  if (shown < modules.size()) {
    text += fmt::format("\n         {} in {}", share_of(std::span(modules).subspan(shown)),
                        count_of(modules.size() - shown, "other module"));
  }
  return text;
}

}  // namespace stackpipe
