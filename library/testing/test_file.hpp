#pragma once

#include <stackpipe/tools.hpp>

#include "library/session.hpp"

namespace stackpipe {

/// See `Tools::test`.
Tools::Tested test_pipeline_file(const std::string& path, bool update, const Session& session);

}  // namespace stackpipe
