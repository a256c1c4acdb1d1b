// Converts between Source and sp_source.
#pragma once

#include "plugins/native/declaration.hpp"

namespace stackpipe::native {

/// Applies SP_IN_ORDER, SP_HAS_TIMES and SP_NOT_SAMPLED to `source`.
void apply_flags(std::uint32_t flags, Source& source);

/// Throws a Fault if `given` is invalid.
Source source_from(const sp_source& given, const std::string& input_name, std::size_t metric_count);

/// The result points into both arguments.
sp_source public_source(const Source& source, const std::string& max_gap);

}  // namespace stackpipe::native
