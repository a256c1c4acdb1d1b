#include "readers/call_graph/callgrind_names.hpp"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "core/text/numbers.hpp"
#include "core/text/strings.hpp"
#include "readers/call_graph/callgrind_line.hpp"

namespace stackpipe::call_graph::callgrind {

std::string_view Names::keep(std::string_view name) {
  const std::size_t known = texts_.size();
  const std::string_view kept = texts_[texts_.intern(name)];
  if (texts_.size() > known) allowance_.hold(name.size());
  return kept;
}

std::string_view Names::resolve(std::string_view value) {
  if (const auto name = find(value)) return *name;
  throw BadLine(fmt::format("no earlier line defines the name {}", value));
}

std::optional<std::string_view> Names::find(std::string_view value) {
  std::string_view rest = value;
  const auto number =
      consume_prefix(rest, "(") ? parse_integer<std::uint64_t>(take_digits(rest)) : std::nullopt;
  if (!number || !consume_prefix(rest, ")")) return keep(value);
  if (!rest.empty()) {
    allowance_.limits().names.check(numbered_.size());
    return numbered_[*number] = keep(trim_left(rest));
  }
  const auto found = numbered_.find(*number);
  return found != numbered_.end() ? std::optional(found->second) : std::nullopt;
}

void match_callees_by_name(Graph& graph) {
  // Names are interned, so comparing their addresses is enough.
  using Key = std::pair<const char*, const char*>;
  const std::vector<Function>& functions = graph.functions();
  std::map<Key, Index> defined;
  const auto keys_of = [&](Index function) {
    const FrameText& text = functions[function].text;
    return std::vector<Key>{{text.name.data(), text.file.data()}, {text.name.data(), nullptr}};
  };
  for (Index function = 0; function < functions.size(); ++function) {
    if (functions[function].sites.empty()) continue;
    for (const Key& key : keys_of(function)) {
      const auto [entry, is_new] = defined.try_emplace(key, function);
      if (!is_new && entry->second != function) entry->second = no_index;
    }
  }
  graph.redirect_calls([&](Index callee) {
    if (!functions[callee].sites.empty()) return callee;
    for (const Key& key : keys_of(callee)) {
      const auto found = defined.find(key);
      if (found != defined.end() && found->second != no_index) return found->second;
    }
    return callee;
  });
}

}  // namespace stackpipe::call_graph::callgrind
