#pragma once

#include <string>
#include <string_view>

namespace stackpipe {

/// Drops the credentials, query and fragment of each URL in `text`. A URL starts with a scheme, or is a path
/// with a query such as `?key=`. It ends at a space. A line and column after it stay, and so do closing
/// brackets.
std::string without_url_secrets(std::string_view text);

/// Like `without_url_secrets`, for a text that is a single URL or path and may hold spaces and brackets.
std::string file_without_url_secrets(std::string_view file);

}  // namespace stackpipe
