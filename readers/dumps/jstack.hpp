#pragma once

#include <optional>
#include <string_view>

#include "core/component/reader.hpp"

namespace stackpipe::jstack {

/// Parses `at app//com.shop.Cart.add(java.base@17/Cart.java:9)`. Thread.dump_to_file leaves out the `at`.
std::optional<FrameText> parse_frame(std::string_view line);

/// Whether a text starts as what `jcmd PID Thread.dump_to_file -format=json` writes.
bool is_json_dump(std::string_view text);

OpenedInput open_json_dump(const OpenRequest& request);

}  // namespace stackpipe::jstack
