#include "core/io/pending_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>

#include "core/io/paths.hpp"
#include "core/text/hash.hpp"

namespace stackpipe {
namespace {

namespace fs = std::filesystem;

/// Keeps Ctrl-C and the like from striking while a temporary name exists.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t stopping;
    sigemptyset(&stopping);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&stopping, signal);
    pthread_sigmask(SIG_BLOCK, &stopping, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// One name for each target lets a run clear away what another left that was killed as it published.
std::string staging_path(const fs::path& target) {
  return target.parent_path() / fmt::format(".stackpipe-{:016x}", hash_text(target.filename().string()));
}

void copy_all(const File& from, File to) {
  std::string block(1 << 20, '\0');
  const std::uint64_t size = from.size().value_or(0);
  for (std::uint64_t done = 0; done < size; done += block.size()) {
    block.resize(std::min<std::uint64_t>(block.size(), size - done));
    from.read_at(done, block.data(), block.size());
    to.write(block);
  }
  to.sync();
}

void give_name(const File& unnamed, const std::string& name) {
  const std::string handle = fmt::format("/proc/self/fd/{}", unnamed.descriptor());
  if (::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) return;
  // Some file systems, NFS among them, cannot name an unnamed file.
  copy_all(unnamed, File::open(name, O_WRONLY | O_CREAT | O_EXCL));
}

}  // namespace

PendingFile::PendingFile(const std::string& path) {
  if (is_standard_output(path)) {
    file_ = File::standard_output();
    return;
  }
  if (is_special_file(path)) {
    file_ = File::open(path, O_WRONLY);
    return;
  }
  target_ = resolve_path(path);
  if (path.ends_with('/')) {
    errno = EISDIR;
    throw_system_error("write", path);
  }
  if (::access(target_.c_str(), W_OK) != 0 && errno != ENOENT) throw_system_error("write", path);
  const fs::path folder = nearest_existing_folder(target_);
  const int descriptor = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno != EOPNOTSUPP && errno != EISDIR) throw_system_error("write", path);
  file_ = descriptor >= 0 ? File(descriptor, path) : File::temporary(folder);
}

void PendingFile::publish() {
  if (!target_.empty()) publish_file(file_, target_);
}

void publish_file(const File& unnamed, const std::string& path) {
  const fs::path target = resolve_path(path);
  std::error_code error;
  fs::create_directories(target.parent_path(), error);
  if (error) {
    errno = error.value();
    throw_system_error("create the folder of", path);
  }
  const SignalsHeld held;
  const std::string staged = staging_path(target);
  ::unlink(staged.c_str());
  try {
    give_name(unnamed, staged);
    struct stat old {};
    if (::stat(target.c_str(), &old) == 0) ::chmod(staged.c_str(), old.st_mode & 0777);
    if (::rename(staged.c_str(), target.c_str()) != 0) throw_system_error("write", path);
  } catch (...) {
    ::unlink(staged.c_str());
    throw;
  }
}

void discard_file(const std::string& path) {
  const std::string target = resolve_path(path);
  ::unlink(target.c_str());
  ::unlink(staging_path(target).c_str());
}

}  // namespace stackpipe
