// Sources, to and from their public form.
#pragma once

#include "plugins/native/declaration.hpp"

namespace stackpipe::native {

/// Sets what SP_IN_ORDER, SP_HAS_TIMES and SP_NOT_SAMPLED say.
void apply_flags(std::uint32_t flags, Source& source);

/// Throws a Fault unless it is sound.
Source source_from(const sp_source& given, const std::string& input_name, std::size_t metric_count);

/// It points into both arguments.
sp_source public_source(const Source& source, const std::string& max_gap);

}  // namespace stackpipe::native
