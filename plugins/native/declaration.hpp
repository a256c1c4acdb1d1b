#pragma once

#include <stackpipe/plugin.h>

#include <string>

#include "core/component/registry.hpp"
#include "core/error.hpp"

namespace stackpipe::native {

inline std::string_view view(sp_text text) { return {text.data, text.size}; }
inline sp_text text_of(std::string_view text) { return {text.data(), text.size()}; }
inline std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

inline sp_amount public_amount(Int128 billionths) {
  return {static_cast<std::uint64_t>(billionths / billion), static_cast<std::uint32_t>(billionths % billion)};
}
inline Location location_of(const sp_frame& frame) {
  return {frame.address, frame.mapping_start, frame.mapping_limit, frame.file_offset, view(frame.build_id)};
}

/// Returns `items[index]`. Throws a UsageError unless its `size` field is the size of the struct.
template <typename Struct>
const Struct& sized_item(const Struct* items, std::size_t index, const std::string& name) {
  if (items == nullptr || items[index].size != sizeof(Struct))
    throw UsageError("the size of an " + name + " is not set");
  return items[index];
}

/// Returns the name. Throws a UsageError unless it needs no quoting in a pipeline or on a command line.
std::string checked_name(const char* name, std::string_view of_what);

/// The validated declaration of a plugin's component.
struct Declaration {
  /// `plugin` is empty for a built-in component.
  Declaration(const sp_component& component, std::string plugin);

  [[nodiscard]] bool has(std::uint32_t flag) const { return (component.flags & flag) != 0; }
  [[nodiscard]] Needs needs() const;

  sp_component component;
  About about;
  std::string title;  ///< For messages: "the reader x of the plugin y".
};

using SharedDeclaration = std::shared_ptr<const Declaration>;

ReaderType reader_type(const SharedDeclaration& declaration);
FilterType filter_type(const SharedDeclaration& declaration);
WriterType writer_type(const SharedDeclaration& declaration);

// Converts between Source and sp_source.

/// Applies SP_IN_ORDER, SP_HAS_TIMES and SP_NOT_SAMPLED to `source`.
void apply_flags(std::uint32_t flags, Source& source);

/// Throws a Fault if `given` is invalid.
Source source_from(const sp_source& given, const std::string& input_name, std::size_t metric_count);

/// The result points into both arguments.
sp_source public_source(const Source& source, const std::string& max_gap);

}  // namespace stackpipe::native
