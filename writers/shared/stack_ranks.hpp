#pragma once

#include "core/model/profile_tables.hpp"

namespace stackpipe {

/// Returns each stack's rank, by stack index, when all are sorted by the texts of their frames. Unlike the
/// ids, this order is the same in every run.
std::vector<std::uint32_t> rank_stacks(const ProfileTables& profile);

}  // namespace stackpipe
