#pragma once

#include "core/component/registry.hpp"

namespace stackpipe {
namespace plugin {
class LinkedPlugin;
}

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
FilterType rename_filter();
FilterType demangle_filter();
FilterType symbolize_filter();
FilterType group_by_filter();
FilterType exec_filter(const WriterType& samples_writer, const ReaderType& samples_reader);

// These two filters are written against the public plugin interface.
void add_max_depth(plugin::LinkedPlugin& components);
void add_collapse_recursion(plugin::LinkedPlugin& components);

void add_presets(Registry& registry);

/// The `FilterType::make` of a filter that is constructed from its options and the profile.
template <typename Kind>
std::unique_ptr<Filter> make_filter(const Options& options, ProfileTables& profile) {
  return std::make_unique<Kind>(options, profile);
}

inline constexpr const char* min_samples_advice = "min_samples removes rare frames from any input";

inline constexpr const char* min_duration_advice = "min_duration removes short ones";

}  // namespace stackpipe
