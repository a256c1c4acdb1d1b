#include "library/checkpoint/collection_codec.hpp"

#include <type_traits>

#include "readers/partial/report_codec.hpp"

namespace stackpipe {
namespace {

template <typename Codec, typename AnyCollection>
void transfer(Codec& codec, AnyCollection& collection) {
  auto& profile = collection.profile;
  auto& position = collection.position;
  codec.list(profile.sources, [&](auto& source) {
    transfer_fields(codec, source.name, source.timing, source.event.counting, source.event.period_origin,
                    source.event.period, source.max_gap.kind, source.max_gap.amount, source.event.name,
                    source.is_call_log, source.is_baseline, source.earliest, source.has_estimated_stacks);
    transfer_fields(codec, source.event.period_type.name, source.event.period_type.unit,
                    source.event.period_type.period);
    codec.list(source.event.metrics, [&](auto& metric) { codec.field(metric); });
    if (codec.has_version(3)) transfer_fields(codec, source.run, source.recorded_at, source.duration);
  });
  codec.list(profile.metrics, [&](auto& metric) {
    transfer_fields(codec, metric.name, metric.unit);
    if (codec.has_version(3)) codec.field(metric.measure);
  });
  if (codec.has_version(3)) {
    codec.list(collection.weighings, [&](auto& weighing) {
      transfer_fields(codec, weighing.default_metric, weighing.main_metric, weighing.event, weighing.input);
    });
  }
  codec.list(collection.totals, [&](auto& total) { codec.field(total); });
  codec.list(collection.baseline_totals, [&](auto& total) { codec.field(total); });
  codec.list(collection.other_event_samples, [&](auto& total) { codec.field(total); });
  codec.list(position.sources, [&](auto& source) { codec.field(source); });
  transfer_fields(codec, profile.default_metric, collection.records, collection.stored_bytes);
  transfer_fields(codec, position.input, position.is_entered, position.text_bytes, position.lines,
                  position.stored_bytes);
  transfer_reading(codec, collection.report);
}

}  // namespace

void save_collection(const Collection& collection, Encoder& out) {
  Saver saver(out);
  transfer(saver, collection);
  collection.profile.symbols.save(out);
  const auto& stacks = collection.profile.stacks;
  out.put_number(stacks.size() - 1);
  for (std::size_t index = 1; index < stacks.size(); ++index) {
    out.put_number(index - 1 - index_of(stacks.parent(id_at<StackId>(index))));
    out.put_number(index_of(stacks.key(id_at<StackId>(index))));
  }
}

void load_collection(Decoder& in, std::uint64_t version, std::span<const Counter* const> counters,
                     Collection& collection) {
  Loader loader(in, counters, version);
  transfer(loader, collection);
  ProfileTables& profile = collection.profile;
  profile.symbols.load(in);
  for (std::size_t count = in.count(); count > 0; --count) {
    const std::size_t size = profile.stacks.size();
    const auto parent = id_at<StackId>(size - 1 - in.number_below(size));
    profile.stacks.child(parent, id_at<FrameId>(in.number_below(profile.symbols.frame_count())));
  }
}

}  // namespace stackpipe
