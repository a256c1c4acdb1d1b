#include "readers/tracers/stack_counts.hpp"

#include "core/text/signatures.hpp"

namespace stackpipe::tracers {

OptionSpec unit_option() {
  return {.name = "unit",
          .help = "What the counts are, if not samples: ns, ms, bytes, cycles or any other word."};
}

Contents counted_contents(const OpenRequest& request, const std::string& format) {
  Contents contents{.format = format, .sources = {{.name = request.name}}};
  if (!request.options.is_given("unit") || request.options.text("unit") == "samples") return contents;
  contents.metrics.push_back({"weight", request.options.text("unit")});
  contents.default_metric = 1;
  contents.sources[0].counting = Counting::records;
  return contents;
}

std::string function_of(std::string_view symbol) {
  if (const std::size_t plus = symbol.rfind('+'); plus != npos && plus > 0) {
    std::string_view offset = symbol.substr(plus + 1);
    if (consume_prefix(offset, "0x") ? is_hex(offset) : is_digits(offset)) symbol = symbol.substr(0, plus);
  }
  return without_arguments(symbol);
}

void CountedStack::add_key(std::string_view key) {
  if (key.empty()) return;
  ++keys_;
  if (thread_name_.empty() && !is_digits(key)) {
    thread_name_ = key;
  } else {
    labels_.emplace_back("key" + std::to_string(keys_), key);
  }
}

void CountedStack::finish(std::uint64_t line, const Decimal& amount, Batch& out) {
  std::reverse(frames_.begin(), frames_.end());
  const std::array values{Value::whole(1), out.to_value(amount)};
  out.add({.line = line,
           .thread = symbols_.intern(ThreadText{.source = source_, .name = thread_name_}),
           .labels = symbols_.intern(labels_)},
          frames_, std::span(values).last(has_unit_ ? 2 : 1));
  clear();
}

void CountedStack::clear() {
  thread_name_.clear();
  labels_.clear();
  keys_ = 0;
  frames_.clear();
}

}  // namespace stackpipe::tracers
