#pragma once

#include <string>
#include <vector>

namespace stackpipe::debuginfod {

enum class Artifact { debuginfo, executable };

/// Where debuginfod's clients, such as gdb, keep what they have fetched.
std::vector<std::string> cached_paths(const std::string& build_id, Artifact artifact);

/// Throws a UsageError if no server is set or libdebuginfod is not installed.
void require_client();

/// Asks the servers in DEBUGINFOD_URLS. Gives the path in the cache, or nothing. Any thread may call it. A
/// long download shows its progress on standard error. After a server has been silent for too long, none is
/// asked again.
std::string fetch(const std::string& build_id, Artifact artifact);

}  // namespace stackpipe::debuginfod
