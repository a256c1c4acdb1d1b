#pragma once

#include <vector>

#include "core/files/file.hpp"

namespace stackpipe {

/// Detects whether a regular file was written to while it was read. Replacing the file by a rename does not
/// count, because the open file stays as it was.
class ChangeWatch {
 public:
  explicit ChangeWatch(const File& file) : file_(file), at_start_(file.status()) {}

  /// Must be called with the bytes of each read and their offset.
  void note(std::uint64_t offset, std::string_view bytes);

  /// Throws a RunError unless the file is as it was, or has only grown, as a recording in progress does.
  void check();

  [[nodiscard]] bool is_regular() const { return at_start_.size.has_value(); }
  [[nodiscard]] bool has_grown() const { return has_grown_; }

 private:
  struct Probe {
    std::uint64_t offset;
    std::size_t size;
    std::uint64_t hash;
  };

  [[nodiscard]] bool is_unchanged(const Probe& probe) const;

  const File& file_;
  File::Status at_start_;
  std::vector<Probe> probes_;  ///< Hashes of pieces spread evenly over what has been read.
  std::uint64_t reads_ = 0;
  std::uint64_t stride_ = 1;
  bool has_grown_ = false;
};

}  // namespace stackpipe
