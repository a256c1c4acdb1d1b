#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <stop_token>
#include <string>

#pragma GCC visibility push(default)
namespace stackpipe {

struct Progress {
  /// `printing` is writing while an output goes to standard output.
  enum class Phase { reading, writing, printing };

  Phase phase;
  std::uint64_t done;   ///< Bytes of the input files while reading, and samples after that.
  std::uint64_t total;  ///< 0 where it is not known.
};

/// Lets the caller watch a long call, and cancel it.
struct Control {
  /// Called often, from any of the call's threads, but from one at a time.
  std::function<void(const Progress&)> on_progress{};
  /// Once a stop is requested, the call throws Cancelled at its next report of progress.
  std::stop_token stop{};
};

/// What every function of the library throws when it fails. No output file has changed then.
class Error : public std::runtime_error {
 public:
  Error(const std::string& message, int exit_status)
      : std::runtime_error(message), exit_status_(exit_status) {}

  /// 1 if the run failed, 2 if the pipeline or the options are wrong.
  [[nodiscard]] int exit_status() const { return exit_status_; }

 private:
  int exit_status_;
};

class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled", 1) {}
};

/// The reader of an output has stopped, as `head` does.
class OutputClosed : public Error {
 public:
  explicit OutputClosed(const std::string& message) : Error(message, 1) {}
};

}  // namespace stackpipe
#pragma GCC visibility pop
