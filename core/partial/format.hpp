// Users store partial results, so a change here needs a new version, and the old one must still be read.
#pragma once

#include <fmt/core.h>

#include "core/partial/partial.hpp"
#include "core/report/codec.hpp"
#include "core/store/seal.hpp"
#include "core/text/hash.hpp"

namespace stackpipe::partial {

inline constexpr std::string_view magic{"stackpipe partial\n\0", 19};
inline constexpr std::uint64_t version = 3;

/// All before the frames.
template <typename Codec, typename AnyHistory, typename AnyContents>
void transfer_head(Codec& codec, AnyHistory& history, AnyContents& contents) {
  codec.list(contents.metrics, [&](auto& metric) { fields(codec, metric.name, metric.unit); });
  codec.field(contents.default_metric);
  codec.list(contents.sources, [&](auto& source) {
    fields(codec, source.name, source.counting, source.period, source.event, source.has_estimated_stacks);
    fields(codec, source.period_type.name, source.period_type.unit, source.period_type.period);
    codec.list(source.metrics, [&](auto& metric) { codec.field(metric); });
    if (codec.has_version(3)) fields(codec, source.run, source.recorded_at, source.duration);
  });
  codec.field(history.has_all_labels);
  codec.list(history.label_keys, [&](auto& key) { codec.field(key); });
  transfer_reading(codec, history.report);
}

}  // namespace stackpipe::partial
