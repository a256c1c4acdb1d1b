#include "readers/perf/names.hpp"

#include "core/text/strings.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe::perf {
namespace {

/// Matches `perf-PID.map`, and the `jitted-PID-N.so` that `perf inject --jit` makes.
bool is_jit_module(std::string_view module) {
  std::string_view name = base_name(module);
  if (consume_prefix(name, "perf-")) return consume_suffix(name, ".map") && is_digits(name);
  return consume_prefix(name, "jitted-") && name.ends_with(".so");
}

/// Matches `Lpkg/C;::m`, `pkg/C;.m(I)V` or `LBusy;::main`, even if truncated after the first package.
bool is_jvm_name(std::string_view symbol) {
  const auto is_in_class_name = [](char c) {
    return is_letter(c) || is_digit(c) || contains("_$/.-+", {&c, 1}) ||
           static_cast<unsigned char>(c) >= 0x80;
  };
  const auto* const end = std::find_if_not(symbol.begin(), symbol.end(), is_in_class_name);
  const std::string_view type(symbol.begin(), end);
  const std::string_view rest(end, symbol.end());
  if (type.empty() || type.front() == '/') return false;
  if (rest == ";" || rest.starts_with(";:") || rest.starts_with(";.")) return true;
  if (!contains(type, "/")) return false;
  const bool has_descriptor = rest.starts_with('(') && contains("()BCDFIJSZL[", rest.substr(1, 1));
  return has_descriptor ||
         (type.front() == 'L' && (rest.empty() || rest.starts_with("::") || rest.starts_with(">")));
}

std::vector<std::string> jvm_names(std::string_view symbol) {
  std::vector<std::string> names;
  while (!symbol.empty()) {
    const std::size_t arrow = symbol.find("->");
    std::string_view name = symbol.substr(0, std::min(arrow, symbol.find('(')));
    symbol.remove_prefix(arrow == npos ? symbol.size() : arrow + 2);
    if (contains(name, "/")) consume_prefix(name, "L");
    names.push_back(std::string(name) + (names.empty() ? "" : "_[i]"));
  }
  return names;
}

}  // namespace

std::vector<std::string> frame_names(const FrameLine& frame) {
  if (frame.symbol.empty() || frame.symbol == "[unknown]") {
    const std::string_view module = base_name(frame.module);
    return {module.empty() || module == "[unknown]" ? "[unknown]" : '[' + std::string(module) + ']'};
  }
  return function_names(frame.symbol, code_kind(frame));
}

std::vector<std::string> function_names(std::string_view symbol, CodeKind kind) {
  if (kind != CodeKind::jit) return {without_arguments(symbol)};
  return is_jvm_name(symbol) ? jvm_names(symbol) : std::vector{std::string(symbol)};
}

CodeKind code_kind(const FrameLine& frame) {
  if (is_jit_module(frame.module)) return CodeKind::jit;
  const std::string_view file = base_name(frame.module);
  const bool is_kernel =
      frame.is_kernel_address || file.starts_with("[kernel.") || file.starts_with("vmlinux");
  return is_kernel && file != "[vsyscall]" ? CodeKind::kernel : CodeKind::native;
}

}  // namespace stackpipe::perf
