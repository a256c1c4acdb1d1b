#pragma once

#include <tsl/robin_map.h>

#include <map>
#include <string>
#include <vector>

#include "readers/perf/data/file/format.hpp"
#include "readers/perf/data/file/simpleperf.hpp"

namespace stackpipe::perf_data {

struct Event {
  Attributes attributes{};
  std::string name;                ///< The name as perf prints it.
  bool has_link_register = false;  ///< Samples have AArch64's link register beside their call chains.
};

/// What a perf.data file says about itself.
struct FileHeader {
  std::vector<Event> events;
  tsl::robin_map<std::uint64_t, std::size_t> events_by_id;

  std::uint64_t data_start = 0;
  std::uint64_t data_end = 0;  ///< The stated end, which lies past the end of a truncated file.
  bool is_unfinished = false;  ///< perf was killed, and so the data reaches to the end of the file.
  bool is_data_cut = false;    ///< The file ends before `data_end`.
  bool is_folder = false;      ///< The samples are in files beside this one.
  std::optional<std::uint64_t>
      features_cut_at;  ///< Where the file ends, if that is before its build ids and names.
  bool has_hardware_trace = false;

  // These are empty where the file does not say.
  std::string program;
  std::string host_name;
  std::string kernel_release;
  std::string processor;
  std::string kernel_build_id;
  std::map<std::string, std::string, std::less<>> build_ids;  ///< By path.
  SimpleperfData simpleperf;

  [[nodiscard]] bool has_stack_dumps() const;
  /// Names the part that only `perf script` can decode. Empty if there is none.
  [[nodiscard]] std::string_view undecodable_part() const;
};

/// Throws a CorruptInput. Parts that lie past the end of the file are left out.
FileHeader read_header(const File& file);

/// What perf calls an event whose name was not recorded, as in a recording that was killed.
std::string event_name_for(const Attributes& attributes);

}  // namespace stackpipe::perf_data
