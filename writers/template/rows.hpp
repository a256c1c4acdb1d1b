#pragma once

#include <map>
#include <set>

#include "core/component/writer.hpp"
#include "filters/shared/stack_map.hpp"
#include "writers/shared/function_names.hpp"

namespace stackpipe::templates {

/// The names that a template uses, such as `function` and `label.service`.
using Fields = std::set<std::string, std::less<>>;

/// Of a sample's thread and labels, the parts that the template shows.
struct Context {
  std::map<std::string, std::string> thread;  ///< By field.
  Labels labels;

  friend auto operator<=>(const Context&, const Context&) = default;
};

struct Row {
  const Context* context = nullptr;
  std::vector<FunctionName>
      functions{};  ///< A stack from its outermost function on, a function, or a caller and its callee.
  Value self{};
  Value total{};
  Value samples{};
};

/// Adds samples up into rows that differ in something that the template shows.
class RowSums {
 public:
  /// `each` is stack, function, call or sample.
  RowSums(const WriterContext& context, std::string_view each, const Fields& fields);

  /// The row of one sample.
  Row row_of(const Sample& sample);

  void add(const Sample& sample);

  /// Returns up to `limit` rows, or all if that is 0, the largest first.
  std::vector<Row> largest(Value Row::*by, std::size_t limit);

 private:
  enum class PathId : std::uint32_t {};

  const Context* context_of(const Sample& sample);
  PathId path_of(const Sample& sample);
  [[nodiscard]] std::vector<FunctionName> functions_of(PathId path) const;

  const ProfileTables& profile_;
  std::size_t metric_;
  std::string_view each_;
  const Fields& fields_;
  FunctionNames names_;
  PrefixTree<PathId, FunctionId> paths_;
  StackMap<PathId> stack_paths_{profile_, PathId{}};
  std::set<Context> contexts_;
  std::map<std::pair<ThreadId, LabelsId>, const Context*> known_contexts_;
  std::map<std::pair<const Context*, PathId>, std::pair<Row, std::uint64_t>>
      sums_;  ///< Each with the last sample in it.
  std::uint64_t samples_ = 0;
};

}  // namespace stackpipe::templates
