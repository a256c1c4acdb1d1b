// Finds where a trace may be cut without splitting an access.
#pragma once

#include "line.hpp"

namespace gpu_memory {

inline bool is_same_warp(const Line& a, const Line& b) {
  return a.warp == b.warp && a.instruction == b.instruction;
}

/// `text` is whole lines and starts an access. Returns where its last access starts.
inline std::size_t last_access_start(std::string_view text) {
  // Scan back to a change of instruction or warp, then forward, grouping the lanes into accesses.
  std::size_t run_start = 0;
  std::optional<Line> last;
  for (std::size_t end = text.size(); end > 0;) {
    const std::size_t start = text.substr(0, end - 1).rfind('\n') + 1;
    if (const auto line = parse_line(text.substr(start, end - 1 - start))) {
      if (last && !is_same_warp(*line, *last)) break;
      last = line;
      run_start = start;
    }
    end = start;
  }
  if (!last) return text.size();

  Access access;
  std::size_t access_start = run_start;
  for (std::size_t start = run_start; start < text.size();) {
    const std::size_t end = text.find('\n', start);
    if (const auto line = parse_line(text.substr(start, end - start))) {
      if (!access.has_room_for(line->touch.lane)) {
        access.clear();
        access_start = start;
      }
      access.add(line->touch);
    }
    start = end + 1;
  }
  return access_start;
}

}  // namespace gpu_memory
