#pragma once

#include "core/component/options.hpp"
#include "core/limits.hpp"

namespace stackpipe {

/// What a pipeline may have under `limits:`.
inline std::vector<OptionSpec> limit_options() {
  const Limits usual;
  std::vector<OptionSpec> specs;
  for (const auto member : Limits::all) {
    const Limit& limit = usual.*member;
    specs.push_back({.name = limit.name,
                     .type = OptionType::integer,
                     .default_value = std::to_string(limit.most),
                     .help = std::string("The most ") + limit.unit + " in " + limit.subject + '.',
                     .least = 1,
                     .most = static_cast<double>(limit.ceiling)});
  }
  return specs;
}

inline Limits limits_from(const Options& options) {
  Limits limits;
  for (const auto member : Limits::all) (limits.*member).most = options.integer((limits.*member).name);
  return limits;
}

}  // namespace stackpipe
