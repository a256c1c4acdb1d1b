#include <pthread.h>
#include <sched.h>

#include <fstream>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "core/threads/ordered_workers.hpp"

namespace stackpipe {
namespace {

std::string first_line_of(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// This process's place in the version 2 hierarchy, such as "/user.slice/job".
std::string own_cgroup() {
  std::ifstream file("/proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("0::/")) return line.substr(3);
  }
  return "";
}

/// Linux often lets a new thread wait for its busy parent's core for milliseconds, while another is idle.
void move_to_another_core(std::jthread& thread) {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(::sched_getcpu(), &others);
  for (const cpu_set_t* cores : {&others, &allowed})
    ::pthread_setaffinity_np(thread.native_handle(), sizeof allowed, cores);
}

}  // namespace

std::optional<unsigned> cores_in_quota(std::string_view quota_and_period) {
  const auto quota = parse_integer<std::uint32_t>(take_word(quota_and_period));
  const auto period = parse_integer<std::uint32_t>(take_word(quota_and_period));
  if (!quota || !period || *quota == 0 || *period == 0) return std::nullopt;
  return (*quota - 1) / *period + 1;
}

unsigned usable_cores() {
  cpu_set_t allowed;
  unsigned cores = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? static_cast<unsigned>(CPU_COUNT(&allowed))
                       : std::thread::hardware_concurrency();
  const auto limit_to = [&](const std::string& quota) {
    cores = std::min(cores, cores_in_quota(quota).value_or(cores));
  };
  const std::string root = "/sys/fs/cgroup";
  limit_to(first_line_of(root + "/cpu/cpu.cfs_quota_us") + ' ' +
           first_line_of(root + "/cpu/cpu.cfs_period_us"));
  for (std::string group = own_cgroup();; group.resize(group.rfind('/'))) {
    limit_to(first_line_of(root + group + "/cpu.max"));
    if (group.empty()) break;
  }
  return std::max(cores, 1U);
}

void run_on_threads(unsigned count, const std::function<void()>& work) {
  std::vector<std::jthread> helpers;
  helpers.reserve(count);
  try {
    while (helpers.size() + 1 < count) move_to_another_core(helpers.emplace_back(work));
  } catch (const std::system_error&) {
    // The result is the same with fewer threads.
  }
  work();
}

}  // namespace stackpipe
