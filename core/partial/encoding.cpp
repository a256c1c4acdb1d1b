#include <tsl/robin_map.h>

#include <utility>

#include "core/model/stack_ranks.hpp"
#include "core/partial/format.hpp"

namespace stackpipe::partial {
namespace {

/// Numbers ids as they are first used, and holds their encodings.
template <typename Id>
class Table {
 public:
  template <typename Encode>
  std::uint64_t number_of(Id id, Encode encode) {
    std::uint64_t& number = numbers_[id];
    if (number == 0) {
      number = ++count_;
      encode(items_);
    }
    return number - 1;
  }

  void append_to(std::string& bytes) const {
    Encoder count;
    count.put_number(count_);
    bytes.append(count.bytes()).append(items_.bytes());
  }

 private:
  IdMap<Id, std::uint64_t> numbers_;
  std::uint64_t count_ = 0;
  Encoder items_;
};

void encode_frame(const Symbols& symbols, FrameId id, Encoder& out) {
  const FrameText frame = symbols.frame(id);
  for (const std::string_view text : {symbols.name_with_mark(id), frame.module, frame.file})
    out.put_text(text);
  const bool has_location = frame.location != LocationId::none;
  Saver saver(out);
  fields(saver, frame.line, frame.kind, frame.inlined, frame.unsymbolized, frame.start_line, has_location);
  if (!has_location) return;
  const Location at = symbols.location(frame.location);
  fields(saver, at.address, at.mapping_start, at.mapping_limit, at.file_offset);
  out.put_text(at.build_id);
}

std::string encoded_thread(const ThreadText& thread) {
  Encoder out;
  out.put_number(index_of(thread.source));
  out.put_signed(thread.pid);
  out.put_signed(thread.tid);
  out.put_text(thread.name);
  return std::string(out.bytes());
}

std::string encoded_labels(const Labels& labels) {
  Encoder out;
  Saver saver(out);
  saver.list(labels, [&](const auto& label) { fields(saver, label.first, label.second); });
  return std::string(out.bytes());
}

/// A thread and labels, as they are written.
enum class ContextId : std::uint32_t {};

struct Sums {
  struct Row {
    StackId stack;
    ContextId context;
    Values values;
    Squares squares{};
  };

  std::vector<std::string> contexts;
  std::vector<Row> rows;
};

Sums add_up(const Profile& profile, SampleStore& store) {
  using Key = std::pair<std::uint32_t, std::uint32_t>;
  struct KeyHash {
    std::size_t operator()(Key key) const { return mix_ids(key.first, key.second); }
  };
  tsl::robin_map<Key, std::size_t, KeyHash> contexts;
  tsl::robin_map<Key, std::size_t, KeyHash> rows;
  Sums sums;
  store.replay([&](const Sample& sample) {
    const auto [context, is_new_context] =
        contexts.try_emplace({index_of(sample.thread), index_of(sample.labels)}, contexts.size());
    if (is_new_context)
      sums.contexts.push_back(encoded_thread(profile.symbols.thread(sample.thread)) +
                              encoded_labels(profile.symbols.labels(sample.labels)));
    const auto [row, is_new] =
        rows.try_emplace({index_of(sample.stack), static_cast<std::uint32_t>(context->second)}, rows.size());
    if (is_new)
      sums.rows.push_back({sample.stack, id_at<ContextId>(context->second), Values(profile.metrics.size())});
    sums.rows[row->second].squares += sample.squares;
    for (std::size_t i = 0; i < sample.values.size(); ++i)
      sums.rows[row->second].values[i] += sample.values[i];
  });
  const std::vector<std::uint32_t> ranks = rank_stacks(profile);
  std::ranges::sort(sums.rows, [&](const Sums::Row& a, const Sums::Row& b) {
    return std::tie(ranks[index_of(a.stack)], sums.contexts[index_of(a.context)]) <
           std::tie(ranks[index_of(b.stack)], sums.contexts[index_of(b.context)]);
  });
  return sums;
}

std::string encode_head(const Profile& profile, const Report& report, const Needs& needs) {
  const History history{report, needs.labels, needs.label_keys};
  Contents contents{.format = "",
                    .sources = profile.sources,
                    .metrics = profile.metrics,
                    .default_metric = profile.default_metric};
  for (Source& source : contents.sources) {
    if (!needs.inputs) source.name.clear();
    if (source.period_origin != PeriodOrigin::stated) source.period = 0;
  }
  Encoder out;
  out.put_number(version);
  Saver saver(out);
  transfer_head(saver, history, std::as_const(contents));
  return std::string(magic).append(out.bytes());
}

}  // namespace

std::string encode(const Profile& profile, SampleStore& store, const Report& report, const Needs& needs) {
  const Sums sums = add_up(profile, store);
  Table<FrameId> frames;
  Table<ContextId> contexts;
  Encoder rows;
  rows.put_number(sums.rows.size());
  StackId last = StackId::empty;
  std::vector<FrameId> added;
  for (const Sums::Row& row : sums.rows) {
    const StackId shared = profile.stacks.common_ancestor(std::exchange(last, row.stack), row.stack);
    profile.stacks.path(row.stack, added, shared);
    rows.put_number(profile.stacks.depth(shared));
    rows.put_number(added.size());
    for (const FrameId id : added) {
      rows.put_number(frames.number_of(id, [&](Encoder& out) { encode_frame(profile.symbols, id, out); }));
    }
    rows.put_number(contexts.number_of(
        row.context, [&](Encoder& out) { out.put_text(sums.contexts[index_of(row.context)]); }));
    // Most are whole, and so short.
    for (const Value value : row.values) {
      const bool is_whole = value.billionths() % billion == 0;
      rows.put_wide(
          static_cast<Uint128>(is_whole ? 2 * (value.billionths() / billion) : 2 * value.billionths() + 1));
    }
    if (profile.default_metric != 0) rows.put_wide(row.squares.encode());
  }
  std::string bytes = encode_head(profile, report, needs);
  frames.append_to(bytes);
  contexts.append_to(bytes);
  bytes += rows.bytes();
  return bytes + seal_of(bytes);
}

}  // namespace stackpipe::partial
