#pragma once

#include "core/model/profile_tables.hpp"

namespace stackpipe {

/// For each stack by its index, its place when all are sorted by the texts of their frames. Unlike the ids,
/// this order is the same in every run.
std::vector<std::uint32_t> rank_stacks(const ProfileTables& profile);

}  // namespace stackpipe
