#include "writers/template/rows.hpp"

namespace stackpipe::templates {

RowSums::RowSums(const WriterContext& context, std::string_view each, const Fields& fields)
    : profile_(context.profile),
      metric_(context.metric),
      each_(each),
      fields_(fields),
      names_(profile_.symbols, fields.contains("file") || fields.contains("line") ? Granularity::function
                                                                                  : Granularity::name) {}

const Context* RowSums::context_of(const Sample& sample) {
  const Context*& known = known_contexts_[{sample.thread, sample.labels}];
  if (known != nullptr) return known;
  const ThreadText thread = profile_.symbols.thread(sample.thread);
  const auto id = [](std::int64_t number) { return number == unknown_id ? "" : std::to_string(number); };
  Context context{{{"thread", std::string(thread.name)}, {"pid", id(thread.pid)}, {"tid", id(thread.tid)}},
                  profile_.symbols.labels(sample.labels)};
  std::erase_if(context.thread, [&](const auto& field) { return !fields_.contains(field.first); });
  std::erase_if(context.labels, [&](const auto& label) {
    return !fields_.contains("labels") && !fields_.contains("label." + label.first);
  });
  return known = &*contexts_.insert(std::move(context)).first;
}

std::vector<FunctionName> RowSums::functions_of(PathId path) const {
  std::vector<FunctionName> functions;
  for (; path != PathId{}; path = paths_.parent(path)) functions.push_back(names_[paths_.key(path)]);
  std::ranges::reverse(functions);
  return functions;
}

RowSums::PathId RowSums::path_of(const Sample& sample) {
  return stack_paths_.get(sample.stack, [&](PathId caller, StackId stack) {
    return paths_.child(caller, names_.of(profile_.stacks.key(stack)));
  });
}

Row RowSums::row_of(const Sample& sample) {
  const PathId path = path_of(sample);
  return {context_of(sample), functions_of(path), sample.value(metric_), sample.value(metric_),
          sample.count()};
}

void RowSums::add(const Sample& sample) {
  const Context* const context = context_of(sample);
  const auto count = [&, number = ++samples_](PathId path, bool is_running) {
    auto& [row, last] = sums_[{context, path}];
    if (is_running) row.self += sample.value(metric_);
    // A function or a call that recurs counts once.
    if (std::exchange(last, number) == number) return;
    row.total += sample.value(metric_);
    row.samples += sample.count();
  };
  const PathId whole = path_of(sample);
  if (each_ == "stack") return count(whole, true);
  if (each_ == "function" && whole == PathId{})
    return count(paths_.child(PathId{}, names_.empty_stack()), true);
  for (PathId at = whole; at != PathId{}; at = paths_.parent(at)) {
    const PathId caller = paths_.parent(at);
    if (each_ == "function") count(paths_.child(PathId{}, paths_.key(at)), at == whole);
    if (each_ == "call" && caller != PathId{})
      count(paths_.child(paths_.child(PathId{}, paths_.key(caller)), paths_.key(at)), at == whole);
  }
}

std::vector<Row> RowSums::largest(Value Row::*by, std::size_t limit) {
  std::vector<Value> amounts;
  for (const auto& [key, sum] : sums_) amounts.push_back(sum.first.*by);
  std::ranges::sort(amounts, std::greater());
  const Value least = limit > 0 && limit < amounts.size() ? amounts[limit - 1] : Value{};
  std::vector<Row> rows;
  for (const auto& [key, sum] : sums_) {
    const Row& row = sum.first;
    if (row.*by >= least)
      rows.push_back({key.first, functions_of(key.second), row.self, row.total, row.samples});
  }
  std::ranges::sort(rows, [&](const Row& a, const Row& b) {
    return std::tie(b.*by, b.total, a.functions, *a.context) <
           std::tie(a.*by, a.total, b.functions, *b.context);
  });
  if (limit > 0 && limit < rows.size()) rows.resize(limit);
  return rows;
}

}  // namespace stackpipe::templates
