#pragma once

#include <string>
#include <string_view>

namespace stackpipe {

/// Names the first thing in `text` that cannot be seen and that terminals, editors or web pages leave behind:
/// "a no-break space". Empty if there is none. Line ends are not among them.
std::string_view invisible_part_of(std::string_view text);

/// As it looks: a no-break space becomes a space, and colour codes and characters without width go.
std::string without_invisible_parts(std::string_view text);

}  // namespace stackpipe
