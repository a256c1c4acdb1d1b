#pragma once

#include <stdexcept>
#include <string>

namespace stackpipe {

/// The run failed on its input or on I/O. The program exits with 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The system refused something, such as space on a disk. The same run may succeed later.
class SystemError : public RunError {
 public:
  using RunError::RunError;
};

/// The inputs cannot be merged. Leaving one out as unreadable would not fix that.
class MergeError : public RunError {
 public:
  using RunError::RunError;
};

/// The program that links the library has asked for the run to stop.
class Interrupted : public std::exception {};

/// The command line or the pipeline is wrong. The program exits with 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A mistake at a place: "file:line:column", or the argument that it came from.
class PlacedError : public UsageError {
 public:
  PlacedError(const std::string& place, const std::string& cause)
      : UsageError(place + ": " + cause), place_size_(place.size()) {}

  [[nodiscard]] std::string place() const { return {what(), place_size_}; }
  [[nodiscard]] std::string cause() const { return what() + place_size_ + 2; }

 private:
  std::size_t place_size_;
};

}  // namespace stackpipe
