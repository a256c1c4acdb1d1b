#include "core/files/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "core/text/escape.hpp"

namespace stackpipe {
namespace {

/// Repeats a system call that a signal interrupted, or that found a non-blocking descriptor not ready.
template <typename Call>
ssize_t persist(int descriptor, short readiness, Call call) {
  for (;;) {
    const ssize_t result = call();
    if (result >= 0 || (errno != EINTR && errno != EAGAIN)) return result;
    pollfd waiting{descriptor, readiness, 0};
    ::poll(&waiting, 1, -1);
  }
}

}  // namespace

void throw_system_error(std::string_view action, std::string_view name) {
  const std::string cause = std::generic_category().message(errno);
  throw SystemError(fmt::format("cannot {} {}: {}", action, printable(name), cause));
}

std::size_t terminal_columns_of(int descriptor) {
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::string read_whole_file(const std::string& path) {
  File file = File::open(path, O_RDONLY);
  std::string content;
  std::string block(1 << 16, '\0');
  while (const std::size_t got = file.read(block.data(), block.size())) content.append(block, 0, got);
  return content;
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::string& path, int flags) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_system_error("open", path);
  return {descriptor, path};
}

File File::duplicate(int descriptor, const std::string& name) {
  const int copy = ::fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0) throw_system_error("open", name);
  return {copy, name};
}

File File::standard_input() { return duplicate(STDIN_FILENO, "standard input"); }

File File::standard_output() { return duplicate(STDOUT_FILENO, "standard output"); }

File File::temporary(const std::string& folder) {
  const std::string name = "a temporary file in " + folder;
  int descriptor = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) {
    std::string path = folder + "/.stackpipe-XXXXXX";
    descriptor = ::mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) throw_system_error("create", name);
    ::unlink(path.c_str());
  }
  return {descriptor, name};
}

File File::in_memory(const std::string& name, std::string_view bytes) {
  const int descriptor = ::memfd_create("stackpipe", MFD_CLOEXEC);
  if (descriptor < 0) throw_system_error("create", name);
  File file(descriptor, name);
  file.write(bytes);
  file.seek(0);
  return file;
}

std::size_t File::read(char* buffer, std::size_t size) {
  const ssize_t got = persist(descriptor_, POLLIN, [&] { return ::read(descriptor_, buffer, size); });
  if (got < 0) throw_system_error("read", name_);
  return static_cast<std::size_t>(got);
}

void File::read_at(std::uint64_t offset, char* buffer, std::size_t size) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t got = persist(descriptor_, POLLIN, [&] {
      return ::pread(descriptor_, buffer + done, size - done, static_cast<off_t>(offset + done));
    });
    if (got < 0) throw_system_error("read", name_);
    if (got == 0) throw RunError(fmt::format("cannot read {}: it ends too soon", printable(name_)));
    done += static_cast<std::size_t>(got);
  }
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put =
        persist(descriptor_, POLLOUT, [&] { return ::write(descriptor_, bytes.data(), bytes.size()); });
    if (put < 0 && errno == EPIPE) throw ClosedPipe(printable(name_) + " was closed");
    if (put < 0) throw_system_error("write", name_);
    bytes.remove_prefix(static_cast<std::size_t>(put));
  }
}

void File::seek(std::uint64_t offset) {
  if (::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) throw_system_error("seek in", name_);
}

void File::truncate(std::uint64_t size) {
  if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) throw_system_error("shorten", name_);
}

void File::sync() {
  if (::fdatasync(descriptor_) != 0) throw_system_error("write", name_);
}

File::Status File::status() const {
  struct stat found {};
  if (::fstat(descriptor_, &found) != 0) throw_system_error("examine", name_);
  return {S_ISREG(found.st_mode) ? std::optional<std::uint64_t>(found.st_size) : std::nullopt,
          static_cast<std::int64_t>(static_cast<std::uint64_t>(found.st_mtim.tv_sec) * 1'000'000'000 +
                                    found.st_mtim.tv_nsec)};
}

}  // namespace stackpipe
