#pragma once

#include <string_view>

namespace stackpipe {

/// Names the first thing in `text` that cannot be seen and that terminals, editors or web pages leave behind:
/// "a no-break space". Empty if there is none. Line ends are not among them.
std::string_view invisible_part_of(std::string_view text);

}  // namespace stackpipe
