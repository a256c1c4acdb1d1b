#include "readers/shared/memory_map.hpp"

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {

std::optional<MemoryMap::Mapping> MemoryMap::parse(std::string_view line) {
  std::string_view range = take_word(line);
  const auto start = parse_integer<std::uint64_t>(take_until(range, '-'), 16);
  const auto end = parse_integer<std::uint64_t>(range, 16);
  const bool is_code = contains(take_word(line), "x");
  const auto offset = parse_integer<std::uint64_t>(take_word(line), 16);
  take_word(line);
  const auto inode = parse_integer<std::uint64_t>(take_word(line));
  line = trim(line);
  consume_suffix(line, " (deleted)");
  if (!start || !end || !offset || !inode) return std::nullopt;
  return Mapping{{.path = std::string(line), .inode = {*inode}}, {0, *start, *end, *offset}, is_code};
}

std::optional<std::uint64_t> MemoryMap::add(std::string_view line) {
  std::optional<Mapping> mapping = parse(line);
  if (!mapping) return std::nullopt;
  mapping->binary.recorded_at = recorded_at_;
  if (mapping->is_code) mappings_[mapping->range.mapping_limit] = *mapping;
  limit_.check(mappings_.size());
  return mapping->range.mapping_limit;
}

const MemoryMap::Mapping* MemoryMap::find(std::uint64_t address) const {
  const auto found = mappings_.upper_bound(address);
  return found != mappings_.end() && address >= found->second.range.mapping_start ? &found->second : nullptr;
}

std::vector<FrameId> MemoryMap::frames_at(std::uint64_t address, bool is_return, AddressFrames& names) const {
  const std::uint64_t inside = is_return ? address - 1 : address;
  const Mapping* const mapping = find(inside);
  if (mapping == nullptr) return names.at({}, {address});
  Location place = mapping->range;
  place.address = inside;
  return names.at(mapping->binary, place);
}

}  // namespace stackpipe
