#include "cli/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdlib>

#include "core/files/file.hpp"
#include "core/text/units.hpp"

namespace stackpipe::cli {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> is_drawn = false;

/// Writes to standard error and ignores failure. This is safe in a signal handler.
void put(std::string_view text) {
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
}

void wipe() {
  if (is_drawn.exchange(false)) put("\r\x1b[K");
}

/// A signal handler. Outputs and temporary files have no names yet, so only the bar needs cleaning up.
void wipe_and_stop(int signal) {
  wipe();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

bool prints_to_file() { return File::standard_output().size().has_value(); }

std::string format_time_left(double seconds) {
  const auto whole = static_cast<std::uint64_t>(std::ceil(std::min(seconds, 1e8)));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

std::string format_progress(const Progress& progress, double rate, std::size_t columns) {
  const bool is_reading = progress.phase == Progress::Phase::reading;
  const auto done = static_cast<double>(progress.done);
  const auto total = static_cast<double>(progress.total);
  std::string line = is_reading ? "reading" : "writing";
  std::string figures =
      is_reading ? fmt::format("  {}  {}/s", format_size(done), format_size(std::round(rate))) : "";
  if (progress.total > 0) {
    const double share = std::min(1.0, done / total);
    figures.insert(0, fmt::format(" {:3.0f}%", std::floor(100 * share)));
    if (rate > 0) figures += fmt::format("  {} left", format_time_left((1 - share) * total / rate));
    constexpr std::size_t bar_width = 24;
    if (line.size() + bar_width + 3 + figures.size() < columns) {
      line +=
          fmt::format(" [{:{}}]", std::string(static_cast<std::size_t>(share * bar_width), '='), bar_width);
    }
  }
  // The last column stays free, or the terminal would wrap.
  return (line + figures).substr(0, columns - 1);
}

ProgressBar::ProgressBar() : shows_printing_(prints_to_file()), next_drawing_(Clock::now() + 300ms) {
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, wipe_and_stop) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

ProgressBar::~ProgressBar() { wipe(); }

bool ProgressBar::suits_standard_error() {
  const char* const terminal = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe): no worker runs yet.
  return ::isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void ProgressBar::show(const Progress& progress) {
  if (progress.phase == Progress::Phase::printing && !shows_printing_) return wipe();
  const Clock::time_point now = Clock::now();
  if (!phase_start_ || phase_start_->phase != progress.phase) {
    phase_start_ = progress;
    phase_started_ = now;
  }
  if (now < next_drawing_) return;
  next_drawing_ = now + 100ms;
  const double seconds = std::chrono::duration<double>(now - phase_started_).count();
  const double rate = seconds > 0 ? static_cast<double>(progress.done - phase_start_->done) / seconds : 0;
  is_drawn = true;
  put('\r' + format_progress(progress, rate, terminal_columns_of(STDERR_FILENO)) + "\x1b[K");
}

}  // namespace stackpipe::cli
