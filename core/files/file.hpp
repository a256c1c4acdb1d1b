#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace stackpipe {

/// The reader of our output has closed the pipe, as `head` does. This is not a failure of the run.
class ClosedPipe : public RunError {
 public:
  using RunError::RunError;
};

/// Throws a SystemError such as "cannot read a.txt: Permission denied", with the cause from `errno`.
[[noreturn]] void throw_system_error(std::string_view action, std::string_view name);

/// Returns the terminal's width, or 0 if the descriptor is not a terminal.
std::size_t terminal_columns_of(int descriptor);

std::string read_whole_file(const std::string& path);

/// An open file. Every failure is a RunError that names it.
class File {
 public:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  static File open(const std::string& path, int flags);
  static File standard_input();
  static File standard_output();

  /// Returns a second descriptor for a file that is open already.
  static File duplicate(int descriptor, const std::string& name);
  [[nodiscard]] File duplicate() const { return duplicate(descriptor_, name_); }

  /// Creates an unnamed file in `folder`, which disappears however the process ends.
  static File temporary(const std::string& folder);

  /// Creates a file in memory with a copy of `bytes`, positioned at its start.
  static File in_memory(const std::string& name, std::string_view bytes);

  /// Reads at most `size` bytes; 0 means the end.
  std::size_t read(char* buffer, std::size_t size);
  void read_at(std::uint64_t offset, char* buffer, std::size_t size) const;
  void write(std::string_view bytes);
  void seek(std::uint64_t offset);
  void truncate(std::uint64_t size);
  void sync();

  struct Status {
    std::optional<std::uint64_t> size;  ///< Set only for a regular file.
    std::int64_t modified_at;           ///< In nanoseconds since 1970.

    friend bool operator==(const Status&, const Status&) = default;
  };
  [[nodiscard]] Status status() const;
  [[nodiscard]] std::optional<std::uint64_t> size() const { return status().size; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  int descriptor_;
  std::string name_;
};

}  // namespace stackpipe
