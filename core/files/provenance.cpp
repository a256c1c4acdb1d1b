#include "core/files/provenance.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/text/hash.hpp"

namespace stackpipe {
namespace {

constexpr const char* mark_name = "user.stackpipe.output";

/// The file's own fingerprint, followed by those of its inputs. ext4 has room for 4 KiB of attributes.
using Mark = std::array<std::uint64_t, 256>;

/// The device is left out, as machines number their mounts differently. The time of creation tells apart a
/// new file from a deleted one whose inode it reuses.
std::uint64_t fingerprint_at(int folder, const char* path, int flags) {
  struct statx status {};
  if (::statx(folder, path, flags, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 ||
      !S_ISREG(status.stx_mode))
    return 0;
  const auto nanoseconds = [](const statx_timestamp& time) {
    return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
  };
  const std::array<std::uint64_t, 4> facts{
      status.stx_ino, status.stx_size, nanoseconds(status.stx_mtime),
      (status.stx_mask & STATX_BTIME) != 0 ? nanoseconds(status.stx_btime) : 0};
  return hash_text(bytes_of<std::uint64_t>(facts));
}

}  // namespace

std::uint64_t file_fingerprint(const std::string& path) {
  return path == "-" ? 0 : fingerprint_at(AT_FDCWD, path.c_str(), 0);
}

void mark_as_output(const File& file, const std::vector<std::uint64_t>& inputs) {
  Mark mark{fingerprint_at(file.descriptor(), "", AT_EMPTY_PATH)};
  const std::size_t count = std::min(inputs.size(), mark.size() - 1);
  for (std::size_t i = 0; i < count; ++i) mark[i + 1] = inputs[i * inputs.size() / count];
  ::fsetxattr(file.descriptor(), mark_name, mark.data(), (count + 1) * sizeof(std::uint64_t), 0);
}

std::optional<std::vector<std::uint64_t>> read_output_mark(const std::string& path) {
  Mark mark{};
  const ssize_t size = ::getxattr(path.c_str(), mark_name, mark.data(), sizeof(mark));
  if (size < static_cast<ssize_t>(sizeof(std::uint64_t)) || mark[0] != file_fingerprint(path))
    return std::nullopt;
  return std::vector(mark.begin() + 1, mark.begin() + size / static_cast<ssize_t>(sizeof(std::uint64_t)));
}

bool can_be_marked(const std::string& path) {
  return ::getxattr(path.c_str(), mark_name, nullptr, 0) >= 0 || errno != ENOTSUP;
}

}  // namespace stackpipe
