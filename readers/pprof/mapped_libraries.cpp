#include <map>

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "readers/pprof/forms.hpp"
#include "readers/shared/address_frames.hpp"

namespace stackpipe::pprof {
namespace {

struct MappedFile {
  Binary binary;
  Location range;
};

/// Parses /proc/PID/maps lines, `start-end r-xp offset device inode path`. The keys are the end addresses.
std::map<std::uint64_t, MappedFile> mapped_files_in(std::string_view text,
                                                    std::optional<std::int64_t> recorded_at) {
  std::map<std::uint64_t, MappedFile> files;
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    std::string_view range = take_word(line);
    const auto start = parse_integer<std::uint64_t>(take_until(range, '-'), 16);
    const auto end = parse_integer<std::uint64_t>(range, 16);
    const bool is_code = contains(take_word(line), "x");
    const auto offset = parse_integer<std::uint64_t>(take_word(line), 16);
    take_word(line);
    const auto inode = parse_integer<std::uint64_t>(take_word(line));
    line = trim(line);
    consume_suffix(line, " (deleted)");
    if (start && end && offset && inode && is_code)
      files[*end] = {{.path = std::string(line), .inode = {*inode}, .recorded_at = recorded_at},
                     {0, *start, *end, *offset}};
  }
  return files;
}

}  // namespace

FramesByAddress name_by_mapped_libraries(const OpenRequest& request) {
  while (request.head.grow()) {
  }
  const std::string_view text = request.head.text();
  const std::size_t map_start = text.rfind("MAPPED_LIBRARIES:");
  FramesByAddress frames;
  if (map_start == npos) return frames;
  const auto files = mapped_files_in(text.substr(map_start), request.written_at);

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
      const auto file = files.lower_bound(address);
      const bool is_mapped = file != files.end() && address > file->second.range.mapping_start;
      Location place = is_mapped ? file->second.range : Location{};
      place.address = is_mapped ? address - 1 : address;
      entry->second = addresses.at(is_mapped ? file->second.binary : Binary{}, place);
    }
  }
  addresses.report();
  return frames;
}

}  // namespace stackpipe::pprof
