#include "readers/tracers/stack_counts.hpp"

#include <utility>

#include "symbolizer/demangle.hpp"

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
  contents.sources[0].event.counting = Counting::records;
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

CountedStack::Frame CountedStack::frame_for(const FrameText& frame, bool is_kernel) {
  constexpr std::array<std::string_view, 12> entries{
      "entry_SYSCALL",        "entry_SYSENTER", "asm_exc_",      "asm_sysvec_",
      "asm_common_interrupt", "ret_from_fork",  "el0t_",         "el0_",
      "secondary_startup",    "common_startup", "do_syscall_64", "0xffff"};
  return {symbols_.intern(frame), is_kernel || std::ranges::any_of(entries, [&](std::string_view start) {
                                    return frame.name.starts_with(start);
                                  })};
}

void CountedStack::add_frame(Frame frame) {
  frames_.push_back(frame.id);
  is_in_kernel_ = frame.is_kernel_entry;
}

void CountedStack::end_stack() {
  if (std::exchange(is_in_kernel_, false))
    std::rotate(frames_.begin(), frames_.begin() + static_cast<std::ptrdiff_t>(stack_start_), frames_.end());
  stack_start_ = frames_.size();
}

void CountedStack::finish(std::uint64_t line, const Decimal& amount, Batch& out) {
  end_stack();
  std::reverse(frames_.begin(), frames_.end());
  const std::array values{Value::whole(1), out.to_value(amount)};
  out.add({.line = line,
           .thread = symbols_.intern(ThreadText{.name = thread_name_}),
           .labels = symbols_.intern(labels_)},
          frames_, std::span(values).last(has_unit_ ? 2 : 1));
  clear();
}

void CountedStack::clear() {
  thread_name_.clear();
  labels_.clear();
  keys_ = stack_start_ = 0;
  is_in_kernel_ = false;
  frames_.clear();
}

}  // namespace stackpipe::tracers
