#pragma once

#include <string>
#include <string_view>

namespace stackpipe {

/// Valid UTF-8 that a terminal shows as it is: control characters and stray bytes become `\xNN`.
std::string printable(std::string_view text);

/// `printable` in single quotes, cut short if it is long. For messages.
std::string in_quotes(std::string_view text);

/// With a space for each no-break space, and without the characters that have no width.
std::string as_it_looks(std::string_view text);

/// `printable`, safe as XML text and in attribute values.
std::string xml_text(std::string_view text);

/// For text that is already printable: Markdown shows it as it is.
std::string markdown_text(std::string_view text);

/// A JSON string with its quotes. Bytes that are not UTF-8 are spelled `\xNN`, for people to read.
std::string json_string(std::string_view text);

/// A JSON string from which `restore_bytes` gets `text` back whatever it holds. A byte b that is not UTF-8
/// becomes the private-use character U+10FF00 + b.
std::string lossless_json_string(std::string_view text);
std::string restore_bytes(std::string_view decoded);

/// The number of characters in valid UTF-8, and the first `count` of them.
std::size_t character_count(std::string_view text);
std::string_view first_characters(std::string_view text, std::size_t count);

}  // namespace stackpipe
