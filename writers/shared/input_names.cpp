#include "writers/shared/input_names.hpp"

#include <set>

#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

std::string_view last_parts(std::string_view path, std::size_t count) {
  if (count == 0) return {};
  std::size_t start = path.size();
  for (; count > 0 && start != npos; --count) start = start == 0 ? npos : path.rfind('/', start - 1);
  return path.substr(start + 1);
}

}  // namespace

std::vector<std::string> short_input_names(const std::vector<Source>& sources) {
  const auto distinct = [&](std::size_t parts) {
    std::set<std::pair<bool, std::string_view>> names;
    for (const Source& source : sources) names.emplace(source.is_baseline, last_parts(source.name, parts));
    return names.size();
  };
  const std::size_t inputs = distinct(npos);
  std::size_t parts = 0;
  while (distinct(parts) < inputs) ++parts;
  std::vector<std::string> names;
  for (const Source& source : sources) names.emplace_back(last_parts(source.name, parts));
  return names;
}

}  // namespace stackpipe
