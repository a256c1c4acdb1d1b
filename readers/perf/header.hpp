#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/model/sample.hpp"
#include "core/model/symbols.hpp"
#include "readers/perf/layout.hpp"

namespace stackpipe::perf {

/// The first line of a sample: `comm pid/tid [cpu] misc tod time: period event: tail`, any of them absent.
struct Header {
  /// Stands for a time that is too late to be real. perf gives such times to off-CPU totals, to sort them
  /// last.
  static constexpr Time end_of_time = INT64_MAX;

  std::string_view comm;
  std::string_view thread_text;  ///< From the name to the end of the ids.
  std::int64_t pid = unknown_id;
  std::int64_t tid = unknown_id;
  bool id_is_in_its_column = false;  ///< As a number that ends a thread's name is not.
  std::string_view guest;            ///< The number of its virtual machine.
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

/// The part of a header's tail that is a frame, or nothing.
std::string_view frame_in_tail(std::string_view tail);

/// An event without its modifiers and terms: `cycles` for `cycles:u` and for `cpu_core/cycles/P`.
std::string_view plain_event_name(std::string_view event);

/// `cycles/P` for `cpu_core/cycles/P`, `cpu_atom/cycles/P` and their like on ARM. Empty for any other event,
/// and for a raw code, which may mean something else on each kind of core.
std::string_view without_core_type(std::string_view event);

}  // namespace stackpipe::perf
