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

  /// The name that a line's value stands for. It lasts as long as the table. Throws BadLine.
  std::string_view resolve(std::string_view value);
  /// As `resolve`, but nothing for a number that has no name.
  std::optional<std::string_view> find(std::string_view value);

 private:
  enum class NameId : std::uint32_t {};

  std::string_view keep(std::string_view name);

  Allowance& allowance_;
  InternedTexts<NameId> texts_;
  std::map<std::uint64_t, std::string_view> numbered_;
};

/// pprof names no callee's object, and Xdebug 2 not always its file. So a call to a function that has no
/// lines of its own goes to the only one of its name that has, in its file or else in any.
void match_callees_by_name(Graph& graph);

}  // namespace stackpipe::call_graph::callgrind
