#include "core/io/publication.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/io/paths.hpp"
#include "core/text/hash.hpp"

namespace stackpipe {
namespace {

namespace fs = std::filesystem;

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

/// Fails where the name is taken, and on file systems that cannot do it, NFS among them.
bool give_name(const File& unnamed, const std::string& name) {
  const std::string handle = fmt::format("/proc/self/fd/{}", unnamed.descriptor());
  return ::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

void take_over_rights(const std::string& old_path, const std::string& new_path) {
  struct stat old {};
  if (::stat(old_path.c_str(), &old) != 0) return;
  // Only root can keep the owner, and only a member the group.
  if (::chown(new_path.c_str(), old.st_uid, old.st_gid) != 0)
    std::ignore = ::chown(new_path.c_str(), static_cast<uid_t>(-1), old.st_gid);
  ::chmod(new_path.c_str(), old.st_mode & 0777);
}

}  // namespace

Publication::Publication() {
  sigset_t stopping;
  sigemptyset(&stopping);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&stopping, signal);
  pthread_sigmask(SIG_BLOCK, &stopping, &signals_before_);
}

Publication::~Publication() {
  for (std::error_code ignored; !made_.empty(); made_.pop_back()) fs::remove(made_.back(), ignored);
  pthread_sigmask(SIG_SETMASK, &signals_before_, nullptr);
}

void Publication::add(const File& unnamed, const std::string& path) {
  const fs::path target = resolve_path(path);
  make_folder(target.parent_path(), path);
  const std::string staged = staging_path(target);
  ::unlink(staged.c_str());
  if (give_name(unnamed, target)) return made_.push_back(target);
  if (std::error_code ignored; fs::is_directory(target, ignored)) {
    errno = EISDIR;
    throw_system_error("write", path);
  }
  made_.emplace_back(staged);
  if (!give_name(unnamed, staged)) {
    const int descriptor = ::open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) throw_system_error("write", path);
    copy_all(unnamed, File(descriptor, path));
  }
  take_over_rights(target, staged);
  renames_.emplace_back(staged, target);
}

void Publication::commit() {
  for (const auto& [from, to] : renames_) {
    if (::rename(from.c_str(), to.c_str()) != 0) throw_system_error("write", to);
  }
  made_.clear();
}

void Publication::make_folder(const fs::path& folder, const std::string& path) {
  if (std::error_code ignored; fs::is_directory(folder, ignored) || !folder.has_relative_path()) return;
  make_folder(folder.parent_path(), path);
  if (::mkdir(folder.c_str(), 0777) == 0) return made_.push_back(folder);
  // Another run may just have made it.
  if (errno != EEXIST) throw_system_error("create the folder of", path);
}

void discard_file(const std::string& path) {
  const std::string target = resolve_path(path);
  ::unlink(target.c_str());
  ::unlink(staging_path(target).c_str());
}

}  // namespace stackpipe
