#include "core/version.hpp"

namespace stackpipe {

std::string_view program_version() { return STACKPIPE_VERSION; }

}  // namespace stackpipe
