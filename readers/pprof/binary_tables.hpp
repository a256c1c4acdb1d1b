#pragma once

#include <tsl/robin_map.h>

#include <optional>
#include <span>
#include <stdexcept>

#include "core/model/symbols.hpp"
#include "core/text/pattern.hpp"
#include "readers/shared/address_frames.hpp"

namespace stackpipe::pprof {

class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Everything in a binary profile except its samples. The tables point into the profile's bytes. Malformed
/// data throws a Damage or a protozero::exception.
class Tables {
 public:
  Tables(std::string_view bytes, const OpenRequest& request);

  [[nodiscard]] std::string_view text(std::uint64_t index) const;

  /// Returns a location's frames, outermost first, or none if it is not listed. Valid until the next call.
  std::span<const FrameId> frames_at(std::uint64_t location);

  /// Returns how many outer frames of a stack remain after the profile's `drop_frames` and `keep_frames`.
  [[nodiscard]] std::size_t kept_depth(std::span<const FrameId> frames);

  std::vector<std::pair<std::string_view, std::string_view>> sample_types;
  std::string_view default_type;
  std::string_view period_name;
  std::string_view period_unit;
  std::uint64_t period = 0;
  std::string_view
      program;  ///< The file name of the first mapping, which the format reserves for the main binary.
  Time recorded_at = 0;
  Time duration = 0;
  AddressFrames addresses;
  bool is_own = false;  ///< stackpipe wrote the profile.
  bool has_estimated_stacks = false;
  bool is_incomplete = false;

 private:
  struct Entry {
    std::string_view message;
    std::uint32_t first_frame = 0;
    std::uint32_t frames = 0;  ///< 0 until the location is first looked up.
  };

  void name_frames(Entry& location);
  void add_frame(FrameId frame);

  Symbols& symbols_;
  std::vector<std::string_view> strings_;
  tsl::robin_map<std::uint64_t, std::string_view> mappings_;
  tsl::robin_map<std::uint64_t, std::string_view> functions_;
  tsl::robin_map<std::uint64_t, Entry> locations_;
  bool keeps_addresses_ = false;  ///< Set only if a location lacks symbols, as addresses multiply frames.
  std::vector<FrameId> frames_;
  std::optional<Pattern> drop_;
  std::optional<Pattern> keep_;
  IdMap<FrameId, char> is_dropped_;
};

}  // namespace stackpipe::pprof
