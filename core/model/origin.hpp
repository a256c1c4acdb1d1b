#pragma once

#include <string>

namespace stackpipe {

/// What a recording says about its making. Each part is empty where the format does not say.
struct Origin {
  std::string
      program{};       ///< The profiled program's file name. Its arguments may be secret, and are not kept.
  std::string date{};  ///< As `2026-01-31`.
};

}  // namespace stackpipe
