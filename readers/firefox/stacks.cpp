#include "readers/firefox/stacks.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/text/strings.hpp"
#include "readers/firefox/own_files.hpp"
#include "symbolizer/demangle.hpp"

namespace stackpipe::firefox {
namespace {

std::string_view text_at(const std::vector<std::string>& texts, std::int64_t index) {
  return index >= 0 && index < std::ssize(texts) ? texts[static_cast<std::size_t>(index)]
                                                 : std::string_view();
}

std::uint32_t line_from(std::int64_t number) {
  return std::in_range<std::uint32_t>(number) ? static_cast<std::uint32_t>(number) : 0;
}

}  // namespace

void Stacks::count_samples(const Thread& thread) {
  for (const std::int64_t stack : thread.stack) {
    if (stack >= 0) ++uses_[static_cast<std::size_t>(stack)];
  }
}

void Stacks::ask_for_names(AddressNames& names) {
  std::vector<std::uint64_t> frame_uses(tables_.frame_function.size());
  for (std::size_t stack = uses_.size(); stack-- > 0;) {
    const std::int64_t prefix = tables_.stack_prefix[stack];
    if (prefix >= 0) uses_[static_cast<std::size_t>(prefix)] += uses_[stack];
    frame_uses[static_cast<std::size_t>(tables_.stack_frame[stack])] += uses_[stack];
  }
  for (std::size_t row = 0; row < frame_uses.size(); ++row) {
    if (frame_uses[row] == 0) continue;
    const Frame frame = frame_at(static_cast<std::int64_t>(row));
    if (frame.can_be_looked_up()) {
      names.ask(frame.library, frame.address, frame.text.kind, frame_uses[row]);
    } else if (frame.is_address) {
      names.count_without_library(frame_uses[row]);
    } else {
      names.count_named(frame_uses[row]);
    }
  }
}

void Stacks::build(const AddressNames& names, bool keeps_inlined, Symbols& symbols, CallTree& tree) {
  std::vector<std::optional<std::vector<FrameId>>> known(tables_.frame_function.size());
  const auto frames_for = [&](Frame frame) -> std::vector<FrameId> {
    if (frame.text.inlined && !keeps_inlined) return {};
    if (document_.own) {
      if (frame.text.name == empty_stack_name) return {};
      return {symbols.intern(frame.text)};
    }
    if (frame.can_be_looked_up()) return names.frames_at(frame.library, frame.address);
    // Names that the profiler symbolized lose their argument lists, as the symbolizer's own names do.
    const bool is_symbol = frame.library >= 0 && frame.text.kind != CodeKind::jit;
    const std::string name = frame.is_address || frame.text.name.empty() ? "[unknown]"
                             : is_symbol                                 ? without_arguments(frame.text.name)
                                                                         : std::string(frame.text.name);
    frame.text.name = name;
    return {symbols.intern(frame.text)};
  };
  nodes_.resize(uses_.size());
  for (std::size_t stack = 0; stack < uses_.size(); ++stack) {
    if (uses_[stack] == 0) continue;
    std::optional<std::vector<FrameId>>& frames = known[static_cast<std::size_t>(tables_.stack_frame[stack])];
    if (!frames) frames = frames_for(frame_at(tables_.stack_frame[stack]));
    nodes_[stack] = tree.extend(node_of(tables_.stack_prefix[stack]), *frames);
  }
}

Stacks::Frame Stacks::frame_at(std::int64_t row) const {
  const std::vector<std::string>& strings = document_.strings_of(tables_);
  const std::int64_t function = item_at(tables_.frame_function, row);
  const std::int64_t library =
      document_.version >= 70
          ? item_at(tables_.frame_library, row)
          : item_at(tables_.resource_library, item_at(tables_.function_resource, function));
  const std::int64_t file = document_.version >= 58 ? item_at(document_.shared.source_file,
                                                              item_at(tables_.function_source, function))
                                                    : item_at(tables_.function_file, function);
  const std::string_view name = text_at(strings, item_at(tables_.function_name, function));
  // From version 71, a frame without an address has no library, but its function's resource may name one.
  constexpr std::int64_t library_type = 1;
  const std::int64_t resource = item_at(tables_.function_resource, function);
  const bool names_library =
      document_.version >= 71 && item_at(tables_.resource_type, resource) == library_type;
  const std::string_view module =
      library >= 0 ? document_.libraries[static_cast<std::size_t>(library)].path
                   : text_at(strings, names_library ? item_at(tables_.resource_name, resource) : null);
  const bool is_js = item_at(tables_.function_is_js, function) == 1;
  const bool is_kernel = text_at(document_.categories, item_at(tables_.frame_category, row)) == "Kernel";
  return {.text = {.name = name,
                   .module = module,
                   .file = text_at(strings, file),
                   .line = line_from(item_at(tables_.frame_line, row)),
                   .kind = is_js       ? CodeKind::jit
                           : is_kernel ? CodeKind::kernel
                                       : CodeKind::native,
                   .inlined = item_at(tables_.frame_inline_depth, row) > 0,
                   .start_line = line_from(item_at(tables_.function_line, function))},
          .library = library,
          .address = item_at(tables_.frame_address, row),
          .is_address = !document_.own && name.starts_with("0x") && is_hex(name.substr(2))};
}

}  // namespace stackpipe::firefox
