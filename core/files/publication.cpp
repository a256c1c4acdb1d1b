#include "core/files/publication.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/files/paths.hpp"
#include "core/files/provenance.hpp"
#include "core/text/hash.hpp"

namespace stackpipe {
namespace {

namespace fs = std::filesystem;

/// Runs that publish to one target at once take different slots. Each keeps its staged file locked, so that a
/// later run can recognize and remove a file left by a run that was killed.
std::string staging_path(const fs::path& target, unsigned slot) {
  return target.parent_path() / fmt::format(".stackpipe-{:016x}{}", hash_text(target.filename().string()),
                                            slot == 0 ? "" : '-' + std::to_string(slot));
}

bool is_at(const File& file, const std::string& path) {
  struct stat open {};
  struct stat named {};
  return ::fstat(file.descriptor(), &open) == 0 && ::lstat(path.c_str(), &named) == 0 &&
         open.st_dev == named.st_dev && open.st_ino == named.st_ino;
}

void remove_if_abandoned(const std::string& staged) {
  const File file(::open(staged.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), staged);
  if (file.descriptor() >= 0 && ::flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0 && is_at(file, staged))
    ::unlink(staged.c_str());
}

void copy_all(const File& from, File& to) {
  std::string block(1 << 20, '\0');
  const std::uint64_t size = from.size().value_or(0);
  for (std::uint64_t done = 0; done < size; done += block.size()) {
    block.resize(std::min<std::uint64_t>(block.size(), size - done));
    from.read_at(done, block.data(), block.size());
    to.write(block);
  }
  to.sync();
}

/// Links an unnamed file to `name`. Fails if the name is taken or the file system, such as NFS, cannot.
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

Publication::Publication(Access access) : access_(access) {
  sigset_t stopping;
  sigemptyset(&stopping);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&stopping, signal);
  pthread_sigmask(SIG_BLOCK, &stopping, &signals_before_);
}

Publication::~Publication() {
  for (const Entry& entry : entries_) {
    // Another run may have put its own file there since.
    if (!is_committed_ && is_at(entry.file, entry.path)) ::unlink(entry.path.c_str());
    ::flock(entry.file.descriptor(), LOCK_UN);
  }
  for (; !is_committed_ && !folders_.empty(); folders_.pop_back()) ::rmdir(folders_.back().c_str());
  pthread_sigmask(SIG_SETMASK, &signals_before_, nullptr);
}

void Publication::add(const File& unnamed, const std::string& path) {
  const fs::path target = resolve_path(path);
  make_folder(target.parent_path(), path);
  remove_if_abandoned(staging_path(target, 0));
  if (access_ == Access::owner_only) ::fchmod(unnamed.descriptor(), 0600);
  if (give_name(unnamed, target)) return entries_.push_back({unnamed.duplicate(), target, target});
  if (std::error_code ignored; fs::is_directory(target, ignored)) {
    errno = EISDIR;
    throw_system_error("write", path);
  }
  for (unsigned slot = 0; !stage(unnamed, staging_path(target, slot), target, path);) ++slot;
  if (access_ == Access::usual) take_over_rights(target, entries_.back().path);
}

bool Publication::stage(const File& unnamed, const std::string& staged, const std::string& target,
                        const std::string& path) {
  remove_if_abandoned(staged);
  ::flock(unnamed.descriptor(), LOCK_EX);
  if (give_name(unnamed, staged)) {
    entries_.push_back({unnamed.duplicate(), staged, target});
    return true;
  }
  const mode_t mode = access_ == Access::usual ? 0666 : 0600;
  File copy(::open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), path);
  if (copy.descriptor() < 0 && errno != EEXIST) throw_system_error("write", path);
  if (copy.descriptor() < 0) return false;
  // Before the lock is taken, another run may remove the file as abandoned.
  ::flock(copy.descriptor(), LOCK_EX);
  if (!is_at(copy, staged)) return false;
  entries_.push_back({std::move(copy), staged, target});
  copy_all(unnamed, entries_.back().file);
  return true;
}

void Publication::mark_as_outputs(const std::vector<std::uint64_t>& inputs) const {
  for (const Entry& entry : entries_) mark_as_output(entry.file, inputs);
}

void Publication::commit() {
  for (const Entry& entry : entries_) {
    if (entry.path != entry.target && ::rename(entry.path.c_str(), entry.target.c_str()) != 0)
      throw_system_error("write", entry.target);
  }
  is_committed_ = true;
}

void Publication::make_folder(const fs::path& folder, const std::string& path) {
  if (std::error_code ignored; fs::is_directory(folder, ignored) || !folder.has_relative_path()) return;
  make_folder(folder.parent_path(), path);
  if (::mkdir(folder.c_str(), 0777) == 0) return folders_.push_back(folder);
  // Another run may just have made it.
  if (errno != EEXIST) throw_system_error("create the folder of", path);
}

void discard_file(const std::string& path) {
  const std::string target = resolve_path(path);
  ::unlink(target.c_str());
  remove_if_abandoned(staging_path(target, 0));
}

}  // namespace stackpipe
