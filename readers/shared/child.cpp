#include "readers/shared/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "core/text/units.hpp"

namespace stackpipe {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t errors_kept = 2000;

struct Pipe {
  File read_end;
  File write_end;
};

Pipe make_pipe(const std::string& program) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("make a pipe to", program);
  // A larger pipe means fewer context switches. If this call fails, only speed suffers.
  ::fcntl(ends[0], F_SETPIPE_SZ, 1 << 18);
  return {{ends[0], program}, {ends[1], program}};
}

File without_blocking(File file) {
  ::fcntl(file.descriptor(), F_SETFL, O_NONBLOCK);
  return file;
}

/// `streams` are the child's standard input, output and error, or -1 to inherit. Returns an errno value.
///
/// Boost.Process forks, which took 12 times as long as posix_spawn with 200 MB in use, and 46 times with 1
/// GB.
int spawn(pid_t& pid, ChildSetup setup, std::array<int, 3> streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    if (streams[stream] >= 0) posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  }
  // stackpipe ignores these signals, and the child would inherit that unless they are reset.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&signals, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  std::vector<char*> arguments;
  for (std::string& argument : setup.command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  std::vector<char*> environment;
  for (std::string& variable : setup.environment) environment.push_back(variable.data());
  for (char** ours = environ; *ours != nullptr; ++ours) {
    const std::string_view name(*ours, std::strcspn(*ours, "=") + 1);
    if (std::ranges::none_of(setup.environment,
                             [&](const std::string& set) { return set.starts_with(name); }))
      environment.push_back(*ours);
  }
  environment.push_back(nullptr);
  const int error =
      ::posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// A program that links the library might not ignore SIGPIPE, and must not be killed when the child exits.
ssize_t write_without_signal(int descriptor, std::string_view bytes) {
  sigset_t broken_pipe;
  sigset_t before;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  const ssize_t put = ::write(descriptor, bytes.data(), bytes.size());
  const timespec now{};
  if (put != std::ssize(bytes)) sigtimedwait(&broken_pipe, nullptr, &now);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return put;
}

int descriptor_of(const std::optional<File>& file) { return file ? file->descriptor() : -1; }

int bytes_waiting_in(const File& pipe) {
  int bytes = 0;
  ::ioctl(pipe.descriptor(), FIONREAD, &bytes);
  return bytes;
}

}  // namespace

Child::Child(ChildSetup setup) : setup_(std::move(setup)), output_(1 << 18, '\0') {
  const std::string& program = setup_.command.front();
  Pipe in = make_pipe(program);
  Pipe out = make_pipe(program);
  Pipe err = make_pipe(program);
  const int error = spawn(pid_, setup_,
                          {setup_.is_fed ? in.read_end.descriptor() : -1, out.write_end.descriptor(),
                           err.write_end.descriptor()});
  if (error != 0) {
    const bool has_advice = error == ENOENT && !setup_.advice_if_missing.empty();
    throw SystemError(fmt::format("cannot run {}: {}{}", in_quotes(program),
                                  std::generic_category().message(error),
                                  has_advice ? "; " + setup_.advice_if_missing : ""));
  }
  if (setup_.is_fed) in_ = without_blocking(std::move(in.write_end));
  out_ = without_blocking(std::move(out.read_end));
  err_ = without_blocking(std::move(err.read_end));
}

Child::~Child() {
  if (status_) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

std::string_view Child::exchange(std::string_view& input) {
  // The child's input stays open until the pipe is empty, to detect a child that never reads all of it.
  if (in_ && has_all_input_ && bytes_waiting_in(*in_) == 0) in_.reset();
  // poll cannot report an emptied pipe or an exit, so the wait is short while either is expected.
  const std::chrono::milliseconds wait = (in_ && has_all_input_) || !out_ ? 1ms : 100ms;
  std::array<pollfd, 3> pipes{{{descriptor_of(in_), static_cast<short>(input.empty() ? 0 : POLLOUT), 0},
                               {descriptor_of(out_), POLLIN, 0},
                               {descriptor_of(err_), POLLIN, 0}}};
  const auto start = std::chrono::steady_clock::now();
  ::poll(pipes.data(), pipes.size(), static_cast<int>(wait.count()));
  if (pipes[2].revents != 0) read_errors();

  const std::size_t offered = input.size();
  if ((pipes[0].revents & POLLERR) != 0) {
    if (!input.empty() || bytes_waiting_in(*in_) > 0) fail_for_unread_input();
  } else if (pipes[0].revents != 0) {
    write_some(input);
  }
  const std::string_view output = pipes[1].revents != 0 ? read_some() : "";
  if (output.empty()) check_exit();
  // The elapsed time is capped at the poll timeout, so that time spent suspended does not count.
  watch_for_stall(input.size() < offered || !output.empty(),
                  std::min<std::chrono::nanoseconds>(wait, std::chrono::steady_clock::now() - start));
  return output;
}

void Child::feed(std::string_view input, const ByteSink& take) {
  while (!input.empty()) take(exchange(input));
}

void Child::finish(const ByteSink& take) {
  end_input();
  for (std::string_view nothing; !is_done();) take(exchange(nothing));
}

void Child::write_some(std::string_view& input) {
  // A failure shows in the next poll.
  input.remove_prefix(
      static_cast<std::size_t>(std::max<ssize_t>(0, write_without_signal(in_->descriptor(), input))));
}

std::string_view Child::read_some() {
  const ssize_t got = ::read(out_->descriptor(), output_.data(), output_.size());
  if (got == 0) out_.reset();
  return {output_.data(), static_cast<std::size_t>(std::max<ssize_t>(0, got))};
}

void Child::read_errors() {
  if (!err_) return;
  std::string block(static_cast<std::size_t>(bytes_waiting_in(*err_)) + 1, '\0');
  const ssize_t got = ::read(err_->descriptor(), block.data(), block.size());
  if (got == 0) err_.reset();
  if (got > 0) errors_.append(block, 0, static_cast<std::size_t>(got));
  if (errors_.size() > errors_kept) errors_.replace(0, errors_.size() - errors_kept, "...");
}

void Child::check_exit() {
  int status = 0;
  if (status_) return;
  const pid_t ended = ::waitpid(pid_, &status, WNOHANG);
  if (ended == 0) return;
  status_ = status;
  read_errors();
  if (ended < 0) fail("ended, and how is not known, as SIGCHLD is ignored");
  if (WIFSIGNALED(status))
    fail(fmt::format("was killed by signal {} ({})", WTERMSIG(status), sigdescr_np(WTERMSIG(status))));
  if (WEXITSTATUS(status) != 0) fail(fmt::format("exited with status {}", WEXITSTATUS(status)));
}

void Child::watch_for_stall(bool has_moved, std::chrono::nanoseconds waited) {
  if ((!in_ && !status_) || !setup_.stall_timeout) return;
  const int unread = in_ ? bytes_waiting_in(*in_) : 0;
  stalled_ = std::exchange(unread_, unread) != unread || has_moved ? 0ns : stalled_ + waited;
  if (stalled_ > *setup_.stall_timeout) {
    fail(fmt::format("{} for {}; the option timeout allows more",
                     status_ ? "has exited, and something that it started has held its pipes open"
                             : "stopped reading its input",
                     format_duration(static_cast<double>(setup_.stall_timeout->count()))));
  }
}

void Child::fail_for_unread_input() {
  // The child is probably exiting, and its exit status would give a better message.
  for (int turns = 0; turns < 100 && !status_; ++turns) {
    if (out_) read_some();
    read_errors();
    check_exit();
    if (!status_) ::poll(nullptr, 0, 10);
  }
  fail("stopped reading before the end of its input");
}

void Child::fail(const std::string& deed) {
  read_errors();
  const std::string errors = quoted_errors();
  throw RunError(fmt::format("{} {}{}{}", printable(setup_.command.front()), deed,
                             errors.empty() ? "" : "; its standard error:", errors));
}

std::string Child::warning() const {
  const std::string errors = quoted_errors();
  return errors.empty() ? "" : printable(setup_.command.front()) + " wrote to its standard error:" + errors;
}

std::string Child::quoted_errors() const {
  std::string text;
  for (std::string_view rest = errors_; !rest.empty();) {
    const std::string_view line = trim_right(take_until(rest, '\n'));
    if (!line.empty()) text += "\n  | " + printable(line);
  }
  return text;
}

std::string output_of(ChildSetup setup) {
  std::string output;
  Child(std::move(setup)).finish([&](std::string_view bytes) { output += bytes; });
  return output;
}

}  // namespace stackpipe
