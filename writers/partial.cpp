#include <tsl/robin_map.h>

#include <utility>

#include "core/model/profile_tables.hpp"
#include "readers/partial/format.hpp"
#include "writers/builtin.hpp"
#include "writers/shared/sums.hpp"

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
  transfer_fields(saver, frame.line, frame.kind, frame.inlined, frame.unsymbolized, frame.start_line,
                  has_location);
  if (!has_location) return;
  const Location at = symbols.location(frame.location);
  transfer_fields(saver, at.address, at.mapping_start, at.mapping_limit, at.file_offset);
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
  saver.list(labels, [&](const auto& label) { transfer_fields(saver, label.first, label.second); });
  return std::string(out.bytes());
}

std::string encode_head(const ProfileTables& profile, const Report& report, const Needs& needs) {
  const History history{report, needs.labels};
  Contents contents{.format = "",
                    .sources = profile.sources,
                    .metrics = profile.metrics,
                    .default_metric = profile.default_metric};
  for (Source& source : contents.sources) {
    if (!needs.inputs) source.name.clear();
    if (source.event.period_origin != PeriodOrigin::stated) source.event.period = 0;
  }
  Encoder out;
  out.put_number(version);
  Saver saver(out);
  transfer_head(saver, history, std::as_const(contents));
  return std::string(magic).append(out.bytes());
}

/// The encoding is deterministic: equal inputs give equal bytes.
std::string encode(const ProfileTables& profile, const Sums& sums, const Report& report, const Needs& needs) {
  Table<FrameId> frames;
  Table<Sums::ContextId> contexts;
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
    rows.put_number(contexts.number_of(row.context, [&](Encoder& out) {
      const auto [thread, labels] = sums.contexts[index_of(row.context)];
      out.put_text(encoded_thread(profile.symbols.thread(thread)) +
                   encoded_labels(profile.symbols.labels(labels)));
    }));
    // Most values are whole and get a shorter encoding. The lowest bit marks a fraction.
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

class PartialWriter final : public Writer {
 public:
  explicit PartialWriter(const WriterContext& context) : context_(context), sums_(context.profile) {
    refuse_terminal(context);
    const std::vector<Source>& sources = context.profile.sources;
    std::ranges::for_each(sources, require_summable);
    if (context.profile.has_baseline() && !std::ranges::all_of(sources, &Source::is_baseline))
      throw UsageError("a partial result cannot hold a comparison; make one of each side, and compare those");
  }

  void write(const Sample& sample) override {
    if (!sample.is_gap) sums_.add(sample);
  }

  void finish() override {
    sums_.sort();
    const Report& reading = *context_.reading;
    context_.out << encode(context_.profile, sums_,
                           context_.options.flag("keep_paths") ? reading : shareable(reading),
                           context_.needs);
  }

 private:
  WriterContext context_;
  Sums sums_;
};

Needs partial_needs(const Options& options) {
  return {.labels = options.flag("all_labels") ? WantedLabels::all() : WantedLabels{},
          .baseline = Needs::Baseline::compared,
          .metrics = true,
          .squares = true,
          .addresses = Needs::Addresses::kept,
          .lines = true};
}

}  // namespace
}  // namespace stackpipe::partial

std::string stackpipe::sample_partial_result() {
  ProfileTables profile;
  profile.sources.emplace_back();
  Report report;
  report.inputs.push_back({.name = "app.txt", .format = "text", .samples = Value::whole(12), .records = 1});
  Sums sums(profile);
  sums.add({.stack = profile.stacks.child(StackId::empty, profile.symbols.intern(FrameText{"main"})),
            .thread = profile.symbols.intern(ThreadText{}),
            .values = {Value::whole(12)}});
  return partial::encode(profile, sums, report, {.labels = WantedLabels::all()});
}

stackpipe::WriterType stackpipe::partial_writer() {
  return {
      .about =
          {.name = "partial",
           .summary = "Sums that any later run takes as input, and merges with others",
           .example = "partial: out/monday.partial",
           .options = {{.name = "keep_paths",
                        .type = OptionType::flag,
                        .default_value = "false",
                        .help = "Keep the inputs' paths and the text of skipped lines."},
                       {.name = "all_labels",
                        .type = OptionType::flag,
                        .default_value = "true",
                        .help = "If false, keep only the labels that the pipeline's other components use."}}},
      .endings = {".partial"},
      .needs = partial::partial_needs,
      .make = [](const WriterContext& context) { return std::make_unique<partial::PartialWriter>(context); }};
}
