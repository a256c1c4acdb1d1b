// A partial result holds samples added up by stack, thread and labels, with the report of their reading.
// docs/formats.md has the format.
// Users store partial results, so a change here needs a new version, and the old one must still be read.
#pragma once

#include "core/component/reader.hpp"
#include "readers/partial/report_codec.hpp"
#include "readers/partial/seal.hpp"

namespace stackpipe::partial {

inline constexpr std::string_view magic{"stackpipe partial\n\0", 19};
inline constexpr std::uint64_t version = 3;

/// Whether a path is like `x.partial` or `x.partial.zst`. Only the name can identify a partial result that is
/// empty or does not decompress.
bool is_named_so(const std::string& path);

/// Throws a UsageError for a call log, whose calls would be lost in sums.
void require_summable(const Source& source);

/// Saves or loads everything that precedes the frames.
template <typename Codec, typename AnyHistory, typename AnyContents>
void transfer_head(Codec& codec, AnyHistory& history, AnyContents& contents) {
  codec.list(contents.metrics, [&](auto& metric) {
    transfer_fields(codec, metric.name, metric.unit);
    if (codec.has_version(3)) codec.field(metric.measure);
  });
  codec.field(contents.default_metric);
  codec.list(contents.sources, [&](auto& source) {
    transfer_fields(codec, source.name, source.event.counting, source.event.period, source.event.name,
                    source.has_estimated_stacks);
    transfer_fields(codec, source.event.period_type.name, source.event.period_type.unit,
                    source.event.period_type.period);
    codec.list(source.event.metrics, [&](auto& metric) { codec.field(metric); });
    if (codec.has_version(3)) transfer_fields(codec, source.run, source.recorded_at, source.duration);
  });
  bool has_all_labels = history.labels.has_all();
  codec.field(has_all_labels);
  if constexpr (!std::is_const_v<AnyHistory>)
    history.labels = has_all_labels ? WantedLabels::all() : WantedLabels{};
  codec.list(history.labels.keys, [&](auto& key) { codec.field(key); });
  transfer_reading(codec, history.report);
}

}  // namespace stackpipe::partial
