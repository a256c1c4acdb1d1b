#pragma once

#include "core/component/component.hpp"
#include "core/model/profile.hpp"

namespace stackpipe {

/// Warns of frames whose names hold what cannot be seen. They are kept as they are, as a name may hold
/// anything, and so do not add up with those that look the same.
void warn_of_odd_names(const Profile& profile, Notes& notes);

/// For writers that show only names, under which such frames merge.
void warn_of_unsymbolized_frames(const Profile& profile, Notes& notes);

}  // namespace stackpipe
