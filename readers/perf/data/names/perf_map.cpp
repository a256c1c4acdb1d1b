#include "readers/perf/data/names/perf_map.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"

namespace stackpipe::perf_data {
namespace {

/// The id that a running process has inside its PID namespace. Empty if it is in this program's namespace.
std::string id_in_namespace(std::int32_t pid) {
  const std::string status = read_if_present(fmt::format("/proc/{}/status", pid));
  const std::size_t start = status.find("\nNSpid:");
  if (start == npos) return {};
  const std::string_view ids = line_at(std::string_view(status).substr(start + 1), 0);
  return ids.find('\t') == ids.rfind('\t') ? "" : std::string(ids.substr(ids.rfind('\t') + 1));
}

}  // namespace

PerfMap::PerfMap(const Module& module, const ModuleFinder& finder) {
  const FileSearch& search = finder.search();
  const bool may_be_live = !finder.path_in_process(module.first_pid, "").empty();
  const std::string inner_id = may_be_live ? id_in_namespace(module.first_pid) : "";
  const std::string own_path = inner_id.empty() ? module.path : "/tmp/perf-" + inner_id + ".map";
  std::vector<std::string> candidates = search.in_folders(module.path);
  candidates.push_back(finder.path_in_process(module.first_pid, own_path));
  // A local process with that id is not the recorded one.
  if (finder.host() != Binary::Host::other) candidates.push_back(module.path);
  if (!inner_id.empty()) std::ranges::copy(search.in_folders(own_path), std::back_inserter(candidates));
  for (const std::string& path : candidates) {
    if (!is_found() && !path.empty() && search.may_read(path)) read(path);
  }
  // A recording does not have a process's id inside its namespace. Processes have their code at random
  // addresses, so only its own map names them.
  if (!is_found() && module.is_in_pid_namespace) {
    for (const std::string& path : search.matching("/tmp/perf-*.map")) read(path);
  }

  ranges_.finish();
}

void PerfMap::read(const std::string& path) {
  std::string text = read_if_present(path);
  if (text.empty()) return;
  const auto take_number = [](std::string_view& line) {
    std::string_view word = take_word(line);
    consume_prefix(word, "0x");
    return parse_integer<std::uint64_t>(word, 16);
  };
  for (std::string_view rest = texts_.emplace_back(std::move(text)); !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const auto start = take_number(line);
    const auto size = take_number(line);
    if (!start || !size || trim(line).empty()) continue;
    ranges_.add(*start, *start + *size, names_.size());
    names_.push_back(trim(line));
  }
}

std::vector<std::string_view> PerfMap::names_at(std::uint64_t address) const {
  std::vector<std::size_t> indexes = ranges_.at(address);
  std::ranges::sort(indexes);
  std::vector<std::string_view> names;
  for (const std::size_t index : indexes) names.push_back(names_[index]);
  return names;
}

}  // namespace stackpipe::perf_data
