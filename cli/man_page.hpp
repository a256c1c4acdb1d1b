#pragma once

#include "cli/command.hpp"

namespace stackpipe::cli {

std::string man_page(const Command& program);

}  // namespace stackpipe::cli
