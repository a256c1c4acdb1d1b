#include "readers/builtin.hpp"

void stackpipe::add_memory_readers(Registry& /*registry*/) {}
