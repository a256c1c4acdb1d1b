#include "readers/shared/address_frames.hpp"

namespace stackpipe {

std::vector<FrameId> AddressFrames::at(const Binary& binary, const Location& place) {
  const std::string name = placeholder_name(binary.path, place.address);
  FrameText frame{.name = name, .module = binary.path, .location = symbols_.intern(place)};
  // A filter that names addresses has options of its own for that.
  std::vector<FrameId> frames = needs_.addresses == Needs::Addresses::unnamed
                                    ? std::vector<FrameId>{}
                                    : symbolizer_.frames_at(binary, place, frame);
  frame.unsymbolized = needs_.keeps_addresses();
  if (frames.empty()) frames.push_back(symbols_.intern(frame));
  return frames;
}

void AddressFrames::report() const { symbolizer_.report(notes_, "distinct addresses"); }

OptionSpec inline_option() {
  return {.name = "inline",
          .type = OptionType::flag,
          .default_value = "true",
          .help = "Whether inlined functions become frames, where addresses are named from their binaries."};
}

}  // namespace stackpipe
