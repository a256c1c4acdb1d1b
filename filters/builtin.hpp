#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {

FilterType min_count_filter();
FilterType smooth_filter();
FilterType min_samples_filter();
FilterType min_duration_filter();
FilterType focus_filter();
FilterType ignore_filter();
FilterType select_filter();
FilterType time_range_filter();
FilterType hide_filter();
FilterType reroot_filter();
FilterType max_depth_filter();
FilterType collapse_recursion_filter();
FilterType rename_filter();
FilterType demangle_filter();
FilterType group_by_filter();

void add_presets(Registry& registry);

inline constexpr const char* min_samples_advice = "min_samples removes rare frames from any input";

inline void add_builtin_filters(Registry& registry) {
  add_presets(registry);
  for (const auto declare :
       {min_count_filter, smooth_filter, min_samples_filter, min_duration_filter, focus_filter, ignore_filter,
        select_filter, time_range_filter, hide_filter, reroot_filter, max_depth_filter,
        collapse_recursion_filter, rename_filter, demangle_filter, group_by_filter}) {
    registry.add(declare());
  }
}

}  // namespace stackpipe
