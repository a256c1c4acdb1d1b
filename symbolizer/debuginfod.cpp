#include "symbolizer/debuginfod.hpp"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

#include "core/error.hpp"
#include "core/files/paths.hpp"
#include "core/text/numbers.hpp"
#include "core/text/units.hpp"

namespace stackpipe::debuginfod {
namespace {

using Clock = std::chrono::steady_clock;

/// Finds a function of libdebuginfod. Returns null if the library is not installed.
template <typename Function>
Function* load(const char* name) {
  static void* const library = ::dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
  return library != nullptr ? reinterpret_cast<Function*>(::dlsym(library, name)) : nullptr;
}

struct Download {
  const std::string& build_id;
  std::chrono::seconds patience{parse_integer<int>(environment_value("DEBUGINFOD_TIMEOUT")).value_or(30)};
  Clock::time_point last_news = Clock::now();
  Clock::time_point last_shown = Clock::now();
  long bytes = 0;

  [[nodiscard]] bool is_overdue() const {
    return patience.count() > 0 && Clock::now() - last_news >= patience;
  }
};

/// Returning anything but 0 cancels the download.
int on_progress(debuginfod_client* client, long done, long all) {
  auto& download =
      *static_cast<Download*>(load<decltype(debuginfod_get_user_data)>("debuginfod_get_user_data")(client));
  // Until the size is known, the first number counts the rounds of waiting.
  if (all > 0 && std::exchange(download.bytes, done) < done) download.last_news = Clock::now();
  if (Clock::now() - download.last_shown > std::chrono::seconds(2)) {
    download.last_shown = Clock::now();
    fmt::print(stderr, "fetching {}: {}\n", download.build_id,
               all > 0
                   ? format_size(static_cast<double>(done)) + " of " + format_size(static_cast<double>(all))
                   : "waiting for the server");
  }
  return download.is_overdue() ? 1 : 0;
}

}  // namespace

std::vector<std::string> cached_paths(const std::string& build_id, Artifact artifact) {
  const std::string file = '/' + build_id + (artifact == Artifact::debuginfo ? "/debuginfo" : "/executable");
  if (const std::string folder = environment_value("DEBUGINFOD_CACHE_PATH"); !folder.empty())
    return {folder + file};
  const std::string home = environment_value("HOME");
  const std::string caches = environment_value("XDG_CACHE_HOME");
  return {home + "/.debuginfod_client_cache" + file,
          (caches.empty() ? home + "/.cache" : caches) + "/debuginfod_client" + file};
}

void require_client() {
  if (environment_value("DEBUGINFOD_URLS").empty())
    throw UsageError("--debuginfod needs the address of a server in DEBUGINFOD_URLS");
  if (load<decltype(debuginfod_begin)>("debuginfod_begin") == nullptr)
    throw UsageError("--debuginfod needs libdebuginfod (Debian and Ubuntu: libdebuginfod1)");
}

std::string fetch(const std::string& build_id, Artifact artifact) {
  static std::mutex mutex;
  static bool has_timed_out = false;
  const std::scoped_lock lock(mutex);
  if (has_timed_out) return {};
  const std::unique_ptr<debuginfod_client, void (*)(debuginfod_client*)> client(
      load<decltype(debuginfod_begin)>("debuginfod_begin")(),
      load<decltype(debuginfod_end)>("debuginfod_end"));
  if (!client) return {};
  Download download{build_id};
  load<decltype(debuginfod_set_user_data)>("debuginfod_set_user_data")(client.get(), &download);
  load<decltype(debuginfod_set_progressfn)>("debuginfod_set_progressfn")(client.get(), on_progress);
  const auto find = load<decltype(debuginfod_find_debuginfo)>(
      artifact == Artifact::debuginfo ? "debuginfod_find_debuginfo" : "debuginfod_find_executable");
  char* found = nullptr;
  // With a length of 0, the id is taken as hex.
  const int descriptor =
      find(client.get(), reinterpret_cast<const unsigned char*>(build_id.c_str()), 0, &found);
  if (descriptor < 0) {
    has_timed_out = descriptor == -ETIME || download.is_overdue();
    if (has_timed_out) fmt::print(stderr, "the debuginfod server does not answer, and is not asked again\n");
    return {};
  }
  ::close(descriptor);
  return std::unique_ptr<char, void (*)(void*)>(found, std::free).get();
}

}  // namespace stackpipe::debuginfod
