#pragma once

#include <string>
#include <string_view>

namespace stackpipe {

/// Returns valid UTF-8 that is safe for a terminal: control characters and stray bytes become `\xNN`.
std::string printable(std::string_view text);

/// Returns `printable(text)` in single quotes for a message, shortened if it is long.
std::string in_quotes(std::string_view text);

/// Replaces no-break spaces with spaces, and removes zero-width characters.
std::string as_it_looks(std::string_view text);

/// Returns a quoted JSON string. Bytes that are not UTF-8 are spelled `\xNN`, for people to read.
std::string json_string(std::string_view text);

/// Returns a JSON string from which `restore_bytes` gets `text` back whatever it holds. A byte b that is not
/// UTF-8 becomes the private-use character U+10FF00 + b.
std::string lossless_json_string(std::string_view text);
std::string restore_bytes(std::string_view decoded);

/// The number of characters in valid UTF-8, and the first `count` of them.
std::size_t character_count(std::string_view text);
std::string_view first_characters(std::string_view text, std::size_t count);

/// Drops the credentials, query and fragment of each URL in `text`. A URL starts with a scheme, or is a path
/// with a query such as `?key=`. It ends at a space. A line and column after it stay, and so do closing
/// brackets.
std::string without_url_secrets(std::string_view text);

/// Like `without_url_secrets`, for a text that is a single URL or path and may hold spaces and brackets.
std::string file_without_url_secrets(std::string_view file);

}  // namespace stackpipe
