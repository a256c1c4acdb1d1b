#pragma once

#include <memory>

#include "core/io/byte_source.hpp"

namespace stackpipe {

/// Gives text as UTF-8 without a BOM and with a line feed in each line end, whether it was saved as UTF-8,
/// UTF-16 or UTF-32, or with lone carriage returns. Returns `source` itself where no byte has to change.
std::unique_ptr<Lookahead> decode_text(std::unique_ptr<Lookahead> source);

}  // namespace stackpipe
