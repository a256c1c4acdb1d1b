#pragma once

#include <vector>

#include "core/model/source.hpp"
#include "core/report/report.hpp"

namespace stackpipe {

/// Derives the fields that version 3 of partial results and checkpoints added, as far as an older file
/// allows.
void migrate_to_version3(std::vector<Source>& sources, Report& report);

}  // namespace stackpipe
