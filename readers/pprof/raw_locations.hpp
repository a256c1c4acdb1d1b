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

  /// Of a location's number, whether or not it has been listed yet.
  Place place_of(std::uint64_t number);

  // False for a line that is none.
  bool take_location(std::string_view line);
  bool take_mapping(std::string_view line);
  void doubt_last_location() {
    if (location_ != nullptr) location_->is_whole = false;
  }

  /// Once all lines are in. Then `append_frames` works, which is false for a location that is not listed.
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
