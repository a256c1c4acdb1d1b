#pragma once

#include <stdexcept>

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

/// The command line or the pipeline is wrong. The program exits with 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace stackpipe
