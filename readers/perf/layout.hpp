#pragma once

namespace stackpipe::perf {

/// Which of the fields that `perf script -F` can choose are in a file. Thread names may hold anything, so a
/// line can only be split knowing what must follow the name.
struct Layout {
  enum class Id {
    absent,
    possible,  ///< Used only while the layout is being detected.
    present,
  };

  Id id = Id::possible;
  bool may_have_cpu = true;
  bool has_time = false;
  unsigned least_time_decimals = 6;  ///< perf prints this many; a thread's name rarely has them.
  bool has_event = false;
  bool has_headers = true;  ///< False for `-F ip,sym`, where only blank lines separate the samples.
  bool has_callchains = false;
  bool has_modules = false;

  // These fields record how an editor or a mail program has changed the whitespace.
  bool frames_have_tabs = true;
  bool is_double_spaced = false;
  bool closes_callchains = true;  ///< Each call chain is still followed by a blank line.
};

}  // namespace stackpipe::perf
