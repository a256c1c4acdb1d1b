#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stackpipe {

/// Tells a file from another at its path. Both are 0 where they are not known.
struct Inode {
  std::uint64_t number = 0;
  std::uint64_t generation = 0;

  friend auto operator<=>(const Inode&, const Inode&) = default;
};

/// All that a profile tells of a file that ran. A file here may stand for it if it has the same build id.
/// Without one, it must be on the symbol path, or be the very file: unchanged, and of this machine or with
/// the same inode.
struct Binary {
  enum class Host : std::uint8_t { unknown, this_one, other };

  std::string path;
  std::string build_id{};       ///< In lower-case hex.
  bool is_start_of_id = false;  ///< `build_id` is only the first 16 bytes, padded with zeros.
  Inode inode{};
  Host host = Host::unknown;
  std::optional<std::int64_t> recorded_at{};  ///< When the recording ended, in nanoseconds since 1970.
  bool shares_path = false;                   ///< Other files ran under its path, so its name tells nothing.
  std::vector<std::string> other_paths{};     ///< Where else such a file is usually installed.

  friend auto operator<=>(const Binary&, const Binary&) = default;
};

/// Why the file at `path` may not be the one that ran, leaving build ids aside. Empty if it is that file.
std::string_view doubt_about(const Binary& binary, const std::string& path);

/// When a file was last written, in nanoseconds since 1970. Nothing if it is no regular file.
std::optional<std::int64_t> time_of_last_write(const std::string& path);

}  // namespace stackpipe
