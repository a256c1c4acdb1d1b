#pragma once

#include <map>

#include "readers/shared/address_frames.hpp"

namespace stackpipe {

/// The code that a process had mapped, from the lines of its /proc/PID/maps.
class MemoryMap {
 public:
  struct Mapping {
    Binary binary;
    Location range;
    bool is_code = false;
  };

  explicit MemoryMap(const OpenRequest& request)
      : limit_(request.limits.names), recorded_at_(request.written_at) {}

  /// Parses `start-end r-xp offset device inode path`.
  static std::optional<Mapping> parse(std::string_view line);

  /// Returns the end of the line's range, or nothing if it is no line of a map.
  std::optional<std::uint64_t> add(std::string_view line);

  /// Returns null if no code is mapped at the address.
  [[nodiscard]] const Mapping* find(std::uint64_t address) const;

  /// The frames at an address, outermost first. A return address is named by the call before it.
  std::vector<FrameId> frames_at(std::uint64_t address, bool is_return, AddressFrames& names) const;

 private:
  Limit limit_;
  std::optional<std::int64_t> recorded_at_;
  std::map<std::uint64_t, Mapping> mappings_;  ///< The keys are the end addresses.
};

}  // namespace stackpipe
