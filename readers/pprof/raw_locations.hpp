#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "core/model/symbols.hpp"
#include "readers/shared/address_frames.hpp"

namespace stackpipe::pprof {

/// The sections Locations and Mappings of `pprof -raw`.
class RawLocations {
 public:
  enum class Place : std::uint32_t {};

  explicit RawLocations(const Limit& names) : names_(names) {}

  /// Returns the index for a location's id, whether or not the location has been listed yet.
  Place place_of(std::uint64_t number);

  // Each returns false if the line is not of its kind.
  bool take_location(std::string_view line);
  bool take_mapping(std::string_view line);
  void doubt_last_location() {
    if (location_ != nullptr) location_->is_whole = false;
  }

  /// Call `finish` after the last line and before `append_frames`, which is false for an unlisted location.
  void finish(Symbols& symbols, AddressFrames& addresses);
  bool append_frames(Place place, std::vector<FrameId>& frames) const;

 private:
  struct Entry {
    std::uint64_t address = 0;
    std::uint64_t mapping = 0;
    std::vector<std::string> functions;  ///< The innermost first.
    bool is_whole = false;
    std::vector<FrameId> frames;
  };

  struct Mapping {
    std::string path;
    std::string build_id;
    Location range;
  };

  void name_frames(Entry& location, bool keeps_address, Symbols& symbols, AddressFrames& addresses);

  Limit names_;
  std::unordered_map<std::uint64_t, Place> places_;
  std::deque<Entry> locations_;
  Entry* location_ = nullptr;
  std::map<std::uint64_t, Mapping> mappings_;
};

}  // namespace stackpipe::pprof
