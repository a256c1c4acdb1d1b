#pragma once

#include "core/component/reader.hpp"

namespace stackpipe {

ReaderType ghc_reader();
ReaderType pyinstrument_reader();
ReaderType stackprof_reader();
ReaderType xdebug_reader();

}  // namespace stackpipe
