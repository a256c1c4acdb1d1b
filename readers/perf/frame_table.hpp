#pragma once

#include <map>
#include <vector>

#include "core/text/fingerprint_cache.hpp"
#include "readers/perf/line.hpp"

namespace stackpipe::perf {

/// Interns the frames of frame lines, and caches them by symbol and module.
class FrameTable {
 public:
  /// A frame id or, if the top bit is set, the index of a group of frames that one line expands to.
  using Meaning = std::uint32_t;

  explicit FrameTable(Symbols& symbols) : symbols_(symbols) {}

  Meaning meaning_of(const FrameLine& frame);

  /// Adds the frames to a stack that runs from the leaf outwards.
  void append(Meaning meaning, std::vector<FrameId>& leaf_first) const {
    if ((meaning & group_mark) != 0) return append_group(meaning, leaf_first);
    leaf_first.push_back(id_at<FrameId>(meaning));
  }

  /// Returns `frame` with the file and line of the source line under it. `text` is that line, unparsed.
  FrameId locate(FrameId frame, const SourceLine& source, std::string_view text);

 private:
  static constexpr Meaning group_mark = 1U << 31;

  Meaning intern(const FrameLine& frame);
  void append_group(Meaning meaning, std::vector<FrameId>& leaf_first) const;

  Symbols& symbols_;
  FingerprintCache<Meaning> symbols_seen_;  ///< Finds a known function at a new address.
  FingerprintCache<FrameId> located_;
  std::map<std::vector<FrameId>, Meaning> group_numbers_;
  std::vector<const std::vector<FrameId>*> groups_;
};

}  // namespace stackpipe::perf
