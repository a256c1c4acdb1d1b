#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "core/files/file.hpp"
#include "core/io/byte_source.hpp"
#include "core/io/input.hpp"

namespace stackpipe {

struct ChildSetup {
  std::vector<std::string> command;  ///< The program and its arguments. No shell sees them.
  bool is_fed = true;                ///< If false, the child inherits our standard input.
  /// How long the child may leave input unread while it writes nothing.
  std::optional<std::chrono::nanoseconds> stall_timeout{};
  std::string advice_if_missing{};
  std::vector<std::string> environment{};  ///< Each `NAME=value` replaces ours of that name.
};

/// A child process whose three pipes are always polled together, so that the two sides cannot deadlock. The
/// destructor kills a child that is still running.
///
/// If the child cannot start, fails, dies or leaves input unread, a RunError quotes its standard error.
class Child {
 public:
  explicit Child(ChildSetup setup);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Waits briefly for the child. Removes the bytes that it accepted from `input`, and returns its output,
  /// which is valid until the next call. `input` may be empty only after `end_input`.
  std::string_view exchange(std::string_view& input);
  void end_input() { has_all_input_ = true; }
  /// Whether the child has exited successfully and all of its output has been returned.
  [[nodiscard]] bool is_done() const { return status_ && !in_ && !out_; }

  /// Writes all of `input` to the child, and passes any output meanwhile to `take`.
  void feed(std::string_view input, const ByteSink& take);
  /// Closes the child's input, and passes the rest of its output to `take`.
  void finish(const ByteSink& take);

  /// Throws a RunError with the program's name, `deed` and the end of its standard error.
  [[noreturn]] void fail(const std::string& deed);
  /// Returns the child's standard error as a warning for the summary, or "" if it wrote none.
  [[nodiscard]] std::string warning() const;

 private:
  void write_some(std::string_view& input);
  std::string_view read_some();
  void read_errors();
  void check_exit();
  void watch_for_stall(bool has_moved, std::chrono::nanoseconds waited);
  [[noreturn]] void fail_for_unread_input();
  [[nodiscard]] std::string quoted_errors() const;

  ChildSetup setup_;
  pid_t pid_ = 0;
  std::optional<int> status_;
  std::optional<File> in_;
  std::optional<File> out_;
  std::optional<File> err_;
  bool has_all_input_ = false;
  int unread_ = 0;
  std::chrono::nanoseconds stalled_{};
  std::string output_;
  std::string errors_;
};

/// Runs a program without input, and returns its standard output.
std::string output_of(ChildSetup setup);

/// Replaces an input's bytes with the output of a program.
void pipe_through(Input& input, const ChildSetup& setup);

}  // namespace stackpipe
