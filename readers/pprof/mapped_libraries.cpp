#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "readers/pprof/forms.hpp"
#include "readers/shared/memory_map.hpp"

namespace stackpipe::pprof {

FramesByAddress name_by_mapped_libraries(const OpenRequest& request) {
  while (request.head.grow()) {
  }
  const std::string_view text = request.head.text();
  const std::size_t map_start = text.rfind("MAPPED_LIBRARIES:");
  FramesByAddress frames;
  if (map_start == npos) return frames;
  MemoryMap map(request);
  for (std::string_view rest = text.substr(map_start); !rest.empty();) map.add(take_until(rest, '\n'));

  AddressFrames addresses(request);
  for (std::string_view rest = text.substr(0, map_start); !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    take_until(line, '@');
    for (std::string_view word = take_word(line); consume_prefix(word, "0x"); word = take_word(line)) {
      const std::uint64_t address = parse_integer<std::uint64_t>(word, 16).value_or(0);
      const auto [entry, is_new] = frames.try_emplace(address);
      if (!is_new) continue;
      request.limits.names.check(frames.size());
      // Every address is a return address, even the first, which is the call of malloc.
      entry->second = map.frames_at(address, true, addresses);
    }
  }
  addresses.report();
  return frames;
}

}  // namespace stackpipe::pprof
