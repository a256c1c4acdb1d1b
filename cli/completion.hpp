// Shell scripts that complete commands, flags, files and component names, including those of plugins.
#pragma once

#include "cli/command.hpp"

namespace stackpipe::cli {

std::string bash_completion(const Command& program);
std::string zsh_completion(const Command& program);
std::string fish_completion(const Command& program);

}  // namespace stackpipe::cli
