#include "readers/builtin.hpp"

void stackpipe::add_runtime_readers(Registry& /*registry*/) {}
