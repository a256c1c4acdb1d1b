#pragma once

#include "core/component/component.hpp"
#include "core/model/profile.hpp"

namespace stackpipe {

/// For writers that show only names, under which such frames merge.
void warn_of_unsymbolized_frames(const Profile& profile, Notes& notes);

}  // namespace stackpipe
