#include "core/files/pending_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "core/files/paths.hpp"

namespace stackpipe {

PendingFile::PendingFile(const std::string& path) {
  if (is_standard_output(path)) {
    file_ = File::standard_output();
    return;
  }
  if (const auto descriptor = descriptor_named_by(path)) {
    file_ = descriptor->is_ours ? File::duplicate(descriptor->number, path)
                                : File::open(path, O_WRONLY | O_TRUNC);
    return;
  }
  if (is_special_file(path)) {
    file_ = File::open(path, O_WRONLY);
    return;
  }
  require_local_path(path);
  target_ = resolve_path(path);
  if (path.ends_with('/')) {
    errno = EISDIR;
    throw_system_error("write", path);
  }
  if (::access(target_.c_str(), W_OK) != 0 && errno != ENOENT) throw_system_error("write", path);
  const std::string folder = nearest_existing_folder(target_);
  const int descriptor = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno != EOPNOTSUPP && errno != EISDIR) throw_system_error("write", path);
  file_ = descriptor >= 0 ? File(descriptor, path) : File::temporary(folder);
}

}  // namespace stackpipe
