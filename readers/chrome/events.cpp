#include "readers/chrome/events.hpp"

namespace stackpipe::chrome {

char call_phase(const JsonValue& event) {
  const std::string_view phase = text_in(&event, "ph");
  if (phase == "B" || phase == "E" || phase == "X") return phase.front();
  // From version 19, clang gives the time spent in a header as an async pair.
  if ((phase == "b" || phase == "e") && text_in(&event, "name") == "Source" &&
      text_in(&event, "cat") == "Source")
    return phase == "b" ? 'B' : 'E';
  return '\0';
}

ProfilePart profile_part(const JsonValue& event) {
  const std::string_view name = text_in(&event, "name");
  if (name == "CpuProfile" && member_of(data_of(event), "cpuProfile") != nullptr) return ProfilePart::whole;
  if (call_phase(event) != '\0') return ProfilePart::none;
  if (name == "ProfileChunk") return ProfilePart::chunk;
  return name == "Profile" && text_in(&event, "ph") == "P" ? ProfilePart::start : ProfilePart::none;
}

std::size_t count_samples(const JsonValue& event) {
  if (profile_part(event) == ProfilePart::none) return 0;
  return list_in(member_of(data_of(event), "cpuProfile"), "samples").extent - 1;
}

}  // namespace stackpipe::chrome
