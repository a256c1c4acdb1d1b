#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "core/model/interned.hpp"
#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph::callgrind {

/// The names of one kind: objects, files or functions. `(7) main` defines a number, and `(7)` uses it.
class Names {
 public:
  explicit Names(Allowance& allowance) : allowance_(allowance), texts_(allowance.limits().names) {}

  /// Returns the name that a line's value stands for, valid as long as this table. Throws BadLine.
  std::string_view resolve(std::string_view value);
  /// Like `resolve`, but returns nothing for a number that has no name.
  std::optional<std::string_view> find(std::string_view value);

 private:
  enum class NameId : std::uint32_t {};

  std::string_view keep(std::string_view name);

  Allowance& allowance_;
  InternedTexts<NameId> texts_;
  std::map<std::uint64_t, std::string_view> numbered_;
};

/// Redirects each call to a function without cost lines to the only function of that name that has some, in
/// the same file or else in any. pprof never names a callee's object, and Xdebug 2 sometimes omits its file.
void match_callees_by_name(Graph& graph);

}  // namespace stackpipe::call_graph::callgrind
