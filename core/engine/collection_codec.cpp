#include "core/engine/collection_codec.hpp"

#include <type_traits>

namespace stackpipe {
namespace {

// The fields are listed once, in the `transfer` functions, and a Saver or a Loader goes through them.

class Saver {
 public:
  explicit Saver(Encoder& out) : out_(out) {}

  void field(const std::string& text) { out_.put_text(text); }
  void field(Int128 number) { out_.put_wide(static_cast<Uint128>(number)); }
  void field(Value value) { field(value.billionths()); }

  template <typename Number>
  void field(Number number) {
    out_.put_number(static_cast<std::uint64_t>(number));
  }

  template <typename Items, typename Each>
  void list(const Items& items, Each each) {
    out_.put_number(items.size());
    for (const auto& item : items) each(item);
  }

 private:
  Encoder& out_;
};

class Loader {
 public:
  explicit Loader(Decoder& in) : in_(in) {}

  void field(std::string& text) { text = in_.text(); }
  void field(Int128& number) { number = static_cast<Int128>(in_.wide()); }
  void field(Value& value) { value = Value::from_billionths(static_cast<Int128>(in_.wide())); }

  template <typename Number>
  void field(Number& number) {
    number = static_cast<Number>(in_.number());
  }

  template <typename Items, typename Each>
  void list(Items& items, Each each) {
    items.clear();
    for (std::size_t count = in_.count(); count > 0; --count) {
      auto item = blank_item(items);
      each(item);
      items.insert(items.end(), std::move(item));
    }
  }

 private:
  template <typename Items>
  static typename Items::value_type blank_item(const Items& /*items*/) {
    return {};
  }

  template <typename Key, typename Mapped>
  static std::pair<Key, Mapped> blank_item(const std::map<Key, Mapped>& /*items*/) {
    return {};
  }

  Decoder& in_;
};

template <typename Codec, typename... Fields>
void fields(Codec& codec, Fields&... all) {
  (codec.field(all), ...);
}

template <typename Codec, typename AnyReport>
void transfer_report(Codec& codec, AnyReport& report) {
  codec.list(report.inputs, [&](auto& input) {
    fields(codec, input.name, input.format, input.samples, input.lines, input.skipped, input.is_baseline);
  });
  codec.list(report.first_skipped, [&](auto& skip) { fields(codec, skip.input, skip.line, skip.complaint); });
  codec.list(report.tallies, [&](auto& tally) {
    fields(codec, tally.first.kind, tally.first.noun, tally.first.rest, tally.second);
  });
  codec.list(report.notes.remarks, [&](auto& text) { codec.field(text); });
  codec.list(report.notes.warnings, [&](auto& text) { codec.field(text); });
}

template <typename Codec, typename AnyCollection>
void transfer(Codec& codec, AnyCollection& collection) {
  auto& profile = collection.profile;
  auto& position = collection.position;
  codec.list(profile.sources, [&](auto& source) {
    fields(codec, source.name, source.timing, source.counting, source.period_origin, source.period,
           source.max_gap.kind, source.max_gap.amount, source.event, source.is_exact, source.is_baseline,
           source.earliest);
  });
  codec.list(profile.metrics, [&](auto& metric) { fields(codec, metric.name, metric.unit); });
  codec.list(collection.totals, [&](auto& total) { codec.field(total); });
  codec.list(collection.baseline_totals, [&](auto& total) { codec.field(total); });
  codec.list(collection.threads, [&](auto& thread) { codec.field(thread); });
  fields(codec, profile.default_metric, collection.records, collection.stored_bytes);
  fields(codec, position.input, position.first_source, position.text_bytes, position.lines, position.records,
         position.stored_bytes);
  transfer_report(codec, collection.report);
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

void load_collection(Decoder& in, Collection& collection) {
  Loader loader(in);
  transfer(loader, collection);
  Profile& profile = collection.profile;
  if (profile.default_metric >= profile.metrics.size() || collection.totals.size() != profile.metrics.size())
    Decoder::fail();
  profile.symbols.load(in);
  for (std::size_t count = in.count(); count > 0; --count) {
    const std::size_t size = profile.stacks.size();
    const auto parent = id_at<StackId>(size - 1 - in.number_below(size));
    profile.stacks.child(parent, id_at<FrameId>(in.number_below(profile.symbols.frame_count())));
  }
}

}  // namespace stackpipe
