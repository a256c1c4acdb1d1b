#pragma once

#include <array>
#include <string_view>

#include "readers/firefox/document.hpp"

namespace stackpipe::firefox {

struct ColumnPath {
  std::string_view path;
  Column Tables::*column;
};

/// Where each column stands in a thread or in `shared`.
inline constexpr std::array column_paths{
    ColumnPath{"stackTable.frame", &Tables::stack_frame},
    ColumnPath{"stackTable.prefix", &Tables::stack_prefix},
    ColumnPath{"stackTable.prefixOffset", &Tables::stack_prefix_offset},
    ColumnPath{"frameTable.func", &Tables::frame_function},
    ColumnPath{"frameTable.address", &Tables::frame_address},
    ColumnPath{"frameTable.lib", &Tables::frame_library},
    ColumnPath{"frameTable.line", &Tables::frame_line},
    ColumnPath{"frameTable.inlineDepth", &Tables::frame_inline_depth},
    ColumnPath{"frameTable.category", &Tables::frame_category},
    ColumnPath{"funcTable.name", &Tables::function_name},
    ColumnPath{"funcTable.isJS", &Tables::function_is_js},
    ColumnPath{"funcTable.resource", &Tables::function_resource},
    ColumnPath{"funcTable.fileName", &Tables::function_file},
    ColumnPath{"funcTable.source", &Tables::function_source},
    ColumnPath{"funcTable.lineNumber", &Tables::function_line},
    ColumnPath{"resourceTable.lib", &Tables::resource_library},
    ColumnPath{"sources.filename", &Tables::source_file},
};

}  // namespace stackpipe::firefox
