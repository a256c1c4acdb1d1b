#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stackpipe {

/// Tells apart files that have had the same path. Both numbers are 0 if they are not known.
struct Inode {
  std::uint64_t number = 0;
  std::uint64_t generation = 0;

  friend auto operator<=>(const Inode&, const Inode&) = default;
};

/// What a profile records about a file that ran. A local file is used for it if it has the same build id.
/// Without a build id, the local file must be on the symbol path, or be unchanged since the recording and
/// have the recorded inode or host.
struct Binary {
  enum class Host : std::uint8_t { unknown, this_one, other };

  std::string path;
  std::string build_id{};       ///< In lower-case hex.
  bool is_start_of_id = false;  ///< `build_id` is only the first 16 bytes, padded with zeros.
  Inode inode{};
  Host host = Host::unknown;
  std::optional<std::int64_t> recorded_at{};  ///< When the recording ended, in nanoseconds since 1970.
  bool shares_path = false;  ///< Other files ran under its path, so the path does not identify it.
  std::vector<std::string> other_paths{};  ///< Where else such a file is usually installed.

  friend auto operator<=>(const Binary&, const Binary&) = default;
};

/// Why the file at `path` may not be the one that ran, leaving build ids aside. Empty if it is that file.
std::string_view doubt_about(const Binary& binary, const std::string& path);

/// When a file was last written, in nanoseconds since 1970. Nothing if it is no regular file.
std::optional<std::int64_t> time_of_last_write(const std::string& path);

}  // namespace stackpipe
