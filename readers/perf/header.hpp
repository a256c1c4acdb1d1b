#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/model/sample.hpp"
#include "core/model/symbols.hpp"
#include "readers/perf/layout.hpp"

namespace stackpipe::perf {

/// The first line of a sample: `comm pid/tid [cpu] misc tod time: period event: tail`. Each is optional.
struct Header {
  /// Stands for a time that is too late to be real. perf gives such times to off-CPU totals, to sort them
  /// last.
  static constexpr Time end_of_time = INT64_MAX;

  std::string_view comm;
  std::string_view thread_text;  ///< The text from the name to the end of the ids.
  std::int64_t pid = unknown_id;
  std::int64_t tid = unknown_id;
  bool id_is_in_its_column = false;  ///< False for a number that may just end the thread's name.
  std::string_view guest;            ///< The id of the virtual machine, for a guest's sample.
  std::optional<std::uint32_t> cpu;
  std::optional<Time> time;
  std::optional<std::uint64_t> period;
  bool period_is_in_its_column = false;
  std::string_view event;
  std::string_view tail;      ///< A payload, or the one frame of a sample without a call chain, or both.
  bool is_side_band = false;  ///< A PERF_RECORD_ line, which is no sample. `tail` starts with its type.

  [[nodiscard]] bool has_usable_time() const { return time && *time != end_of_time; }
};

std::optional<Header> parse_header(std::string_view line, const Layout& layout);

/// `text` without the fields that perf prints after a sample's frames: registers, branches, the instruction,
/// the physical address, page sizes and the IPC.
std::string_view without_later_fields(std::string_view text);

/// Returns the part of a header's tail that is a frame, or an empty view.
std::string_view frame_in_tail(std::string_view tail);

/// An event without its modifiers and terms: `cycles` for `cycles:u` and for `cpu_core/cycles/P`.
std::string_view plain_event_name(std::string_view event);

/// Returns `cycles/P` for `cpu_core/cycles/P`, `cpu_atom/cycles/P` and their ARM equivalents. The result is
/// empty for any other event, and for a raw code, whose meaning may differ between core types.
std::string_view without_core_type(std::string_view event);

}  // namespace stackpipe::perf
