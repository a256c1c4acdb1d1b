#include "library/checkpoint/collection_codec.hpp"

// This file relies on braced lists being evaluated from left to right.
namespace stackpipe::version1 {
namespace {

Source read_source(Decoder& in) {
  Source source{.name = read_text(in),
                .timing = id_at<Timing>(in.number()),
                .event = {.counting = id_at<Counting>(in.number()),
                          .period_origin = id_at<PeriodOrigin>(in.number()),
                          .period = static_cast<Time>(in.number())},
                .max_gap = {id_at<MaxGap::Kind>(in.number()), static_cast<Int128>(in.wide())}};
  source.event.name = in.text();
  source.is_call_log = in.number() != 0;
  source.is_baseline = in.number() != 0;
  source.earliest = static_cast<Time>(in.number());
  return source;
}

/// Interning the symbols in their stored order gives them their stored ids.
void read_symbols(Decoder& in, Symbols& symbols) {
  std::vector<std::string_view> texts;
  read_list(in, [&] { texts.push_back(in.text()); });
  const auto text = [&] { return texts[in.number_below(texts.size())]; };
  read_list(in, [&] {
    symbols.intern(FrameText{text(), text(), text(), static_cast<std::uint32_t>(in.number()),
                             id_at<CodeKind>(in.number_below(3)), in.number() != 0, in.number() != 0});
  });
  read_list(in, [&] {
    symbols.intern(
        ThreadText{id_at<SourceId>(in.number()), in.signed_number(), in.signed_number(), in.text()});
  });
  read_list(in, [&] {
    Labels labels;
    read_list(in, [&] {
      const std::string_view key = in.text();
      labels.emplace_back(key, in.text());
    });
    symbols.intern(std::move(labels));
  });
}

}  // namespace

void load_collection(Decoder& in, Counters counters, Collection& collection) {
  ProfileTables& profile = collection.profile;
  Collection::Position& position = collection.position;
  profile.metrics.clear();
  collection.totals.clear();
  read_list(in, [&] { profile.sources.push_back(read_source(in)); });
  read_list(in, [&] { profile.metrics.push_back({read_text(in), read_text(in)}); });
  read_list(in, [&] { collection.totals.push_back(read_value(in)); });
  read_list(in, [&] { collection.baseline_totals.push_back(read_value(in)); });
  read_list(in, [&] { position.sources.push_back(id_at<SourceId>(in.number())); });
  profile.default_metric = in.number();
  collection.records = in.number();
  collection.stored_bytes = in.number();
  position = {in.number(), in.number() != 0, position.sources, in.number(), in.number(), in.number()};
  read_report(in, counters, collection.report);
  read_symbols(in, profile.symbols);
  read_list(in, [&] {
    const std::size_t size = profile.stacks.size();
    const auto parent = id_at<StackId>(size - 1 - in.number_below(size));
    profile.stacks.child(parent, id_at<FrameId>(in.number_below(profile.symbols.frame_count())));
  });
}

}  // namespace stackpipe::version1
