#pragma once

#include <string>
#include <string_view>

namespace stackpipe {

/// Escapes Markdown's special characters. `text` must be printable already.
std::string markdown_text(std::string_view text);

/// Returns `printable(text)`, escaped for XML text and attribute values.
std::string xml_text(std::string_view text);

}  // namespace stackpipe
