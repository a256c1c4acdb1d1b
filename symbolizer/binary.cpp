#include "symbolizer/binary.hpp"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "core/text/numbers.hpp"
#include "symbolizer/elf_file.hpp"

namespace stackpipe {
namespace {

/// A file system gives a new file the number of a deleted one, but with another generation.
bool has_inode(const File& file, const struct stat& status, const Inode& recorded) {
  long generation = 0;
  const bool has_generation =
      recorded.generation != 0 && ::ioctl(file.descriptor(), FS_IOC_GETVERSION, &generation) == 0;
  return status.st_ino == recorded.number &&
         (!has_generation ||
          static_cast<std::uint32_t>(generation) == static_cast<std::uint32_t>(recorded.generation));
}

}  // namespace

std::string_view doubt_about(const Binary& binary, const std::string& path) {
  if (binary.host == Binary::Host::other) return "the recording is of another machine";
  const std::optional<File> file = open_regular_file(path);
  struct stat status {};
  if (!file || ::fstat(file->descriptor(), &status) != 0) return "it cannot be read";
  // The ctime is used because a copy can keep its old mtime.
  const Int128 changed_at = Int128{status.st_ctim.tv_sec} * billion + status.st_ctim.tv_nsec;
  if (binary.recorded_at && changed_at > *binary.recorded_at) return "it has changed since the recording";
  if (binary.inode.number != 0 && !has_inode(*file, status, binary.inode)) return "it has been replaced";
  // An inode alone is not enough, because a rebuilt file often gets the same number.
  return binary.recorded_at && (binary.inode.number != 0 || binary.host == Binary::Host::this_one)
             ? ""
             : "nothing shows that it is the file that ran";
}

std::optional<std::int64_t> time_of_last_write(const std::string& path) {
  const std::optional<File> file = open_regular_file(path);
  return file ? std::optional(file->status().modified_at) : std::nullopt;
}

}  // namespace stackpipe
