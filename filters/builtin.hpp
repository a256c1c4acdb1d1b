#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {

FilterType min_count_filter();
FilterType smooth_filter();
FilterType min_samples_filter();

inline void add_builtin_filters(Registry& registry) {
  registry.add(min_count_filter());
  registry.add(smooth_filter());
  registry.add(min_samples_filter());
}

}  // namespace stackpipe
