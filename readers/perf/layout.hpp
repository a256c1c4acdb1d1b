#pragma once

namespace stackpipe::perf {

/// Which of the fields that `perf script -F` can choose are in a file. Thread names may hold anything, so a
/// line can only be split knowing what must follow the name.
struct Layout {
  enum class Id {
    absent,
    possible,  ///< Only while the layout is being worked out.
    present,
  };

  Id id = Id::possible;
  bool may_have_cpu = true;
  bool has_time = false;
  unsigned least_time_decimals = 6;  ///< As perf prints. A thread's name is unlikely to have as many.
  bool has_event = false;
  bool has_headers = true;  ///< False for `-F ip,sym`, where blank lines alone part the samples.
  bool has_callchains = false;
  bool has_modules = false;

  // What editors and mail do to a file.
  bool frames_have_tabs = true;
  bool is_double_spaced = false;
  bool closes_callchains = true;  ///< The blank line after each is still there.
};

}  // namespace stackpipe::perf
