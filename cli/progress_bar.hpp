#pragma once

#include <chrono>
#include <optional>
#include <stackpipe/control.hpp>
#include <string>

namespace stackpipe::cli {

/// Returns a line of at most `columns` with the phase and, if known, a bar, the rate and the time left.
/// `rate` is in the phase's units per second.
std::string format_progress(const Progress& progress, double rate, std::size_t columns);

/// Shows a run's progress on standard error, which must be a terminal, and wipes it when the run ends, by
/// Ctrl-C too. A short run shows nothing.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  static bool suits_standard_error();
  void show(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  /// False if standard output may end up on the terminal, as it can through a pipe too.
  bool shows_printing_;
  std::optional<Progress> phase_start_;
  Clock::time_point phase_started_;
  Clock::time_point next_drawing_;
};

}  // namespace stackpipe::cli
