#pragma once

#include "cli/command.hpp"
#include "core/component/registry.hpp"

namespace stackpipe::cli {

std::string man_page(const Command& program, const Registry& registry);

}  // namespace stackpipe::cli
