#include <fmt/core.h>
#include <tsl/robin_map.h>

#include <set>

#include "core/component/version.hpp"
#include "core/io/compression.hpp"
#include "core/model/profile_tables.hpp"
#include "writers/builtin.hpp"
#include "writers/pprof/tables.hpp"
#include "writers/shared/integer_columns.hpp"
#include "writers/shared/stack_ranks.hpp"

namespace stackpipe::pprof {
namespace {

class PprofWriter final : public Writer {
 public:
  explicit PprofWriter(const WriterContext& context)
      : context_(context), profile_(context.profile), tables_(profile_) {
    refuse_terminal(context);
    const std::string path = to_lower(context.options.text("path"));
    compressor_ =
        compressor_for(without_compression_ending(path) == path && !path.ends_with(".pb") ? ".gz" : "");
  }

  void write(const Sample& sample) override {
    if (sample.is_gap) return;
    const auto [place, is_new] = places_.try_emplace({sample.stack, context_of(sample)}, sums_.size());
    if (is_new) sums_.push_back({sample.stack, place->first.second, Values(profile_.metrics.size())});
    // There is only one column of sample counts, so it counts only the event of the chosen metric.
    const std::size_t first = profile_.measures(profile_.source_of(sample.thread), context_.metric) ? 0 : 1;
    for (std::size_t i = first; i < sample.values.size(); ++i)
      sums_[place->second].values[i] += sample.values[i];
  }

  void finish() override {
    write_preamble();
    sort_sums();
    for (const Sum& sum : sums_) write_sample(sum);
    compressor_->write(buffer_ + tables_.finish(), true, sink_);
  }

 private:
  struct Sum {
    StackId stack;
    const Labels* labels;
    Values values;
  };

  using Key = std::pair<StackId, const Labels*>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const {
      return mix_ids(index_of(key.first), reinterpret_cast<std::uintptr_t>(key.second));
    }
  };

  /// Returns a sample's labels, plus labels for its thread's name, pid and tid.
  const Labels* context_of(const Sample& sample) {
    const Labels*& known = contexts_[{sample.thread, sample.labels}];
    if (known != nullptr) return known;
    Labels labels = profile_.symbols.labels(sample.labels);
    const ThreadText thread = profile_.symbols.thread(sample.thread);
    if (!thread.name.empty()) labels.emplace_back(thread_label, thread.name);
    if (thread.pid != unknown_id) labels.emplace_back(pid_label, std::to_string(thread.pid));
    if (thread.tid != unknown_id) labels.emplace_back(tid_label, std::to_string(thread.tid));
    return known = &*label_sets_.insert(std::move(labels)).first;
  }

  void sort_sums() {
    const std::vector<std::uint32_t> ranks = rank_stacks(profile_);
    std::ranges::sort(sums_, [&](const Sum& a, const Sum& b) {
      return std::tie(ranks[index_of(a.stack)], *a.labels) < std::tie(ranks[index_of(b.stack)], *b.labels);
    });
  }

  void write_preamble() {
    Builder<ProfileField> profile(buffer_);
    const auto add_type = [&](ProfileField field, std::string_view name, std::string_view unit) {
      Builder<ValueTypeField> type(profile, field);
      type.add_int64(ValueTypeField::type, tables_.text(name));
      type.add_int64(ValueTypeField::unit, tables_.text(unit));
    };
    for (const IntegerColumn& column : columns_)
      add_type(ProfileField::sample_type, column.name, column.unit);
    profile.add_int64(ProfileField::default_sample_type,
                      tables_.text(profile_.metrics[context_.metric].name));
    profile.add_int64(ProfileField::comment,
                      tables_.text(fmt::format("{}{}, pipeline hash {}", own_comment, program_version(),
                                               context_.pipeline_hash)));
    if (profile_.has_estimated_stacks())
      profile.add_int64(ProfileField::comment, tables_.text(estimated_stacks_note));
    if (profile_.is_incomplete()) profile.add_int64(ProfileField::comment, tables_.text(incomplete_note));
    Source whole;
    for (const Source& source : profile_.sources) {
      if (!source.is_baseline) whole.add_duration_of(source);
    }
    if (whole.recorded_at != 0) profile.add_int64(ProfileField::time_nanos, whole.recorded_at);
    if (whole.duration != 0) profile.add_int64(ProfileField::duration_nanos, whole.duration);
    const PeriodType type = period_type_of(context_, profile_.sources_of(context_.metric), columns_);
    add_type(ProfileField::period_type, type.name, type.unit);
    if (type.period > 0) profile.add_uint64(ProfileField::period, type.period);
  }

  void write_sample(const Sum& sum) {
    profile_.stacks.path(sum.stack, frames_);
    tables_.locate(frames_, locations_);
    boost::container::small_vector<std::int64_t, 8> values;
    for (IntegerColumn& column : columns_)
      values.push_back(column.whole_value(sum.values[column.metric], context_, "pprof"));
    {
      Builder<ProfileField> profile(buffer_);
      Builder<SampleField> sample(profile, ProfileField::sample);
      sample.add_packed_uint64(SampleField::location_id, locations_.begin(), locations_.end());
      sample.add_packed_int64(SampleField::value, values.begin(), values.end());
      for (const auto& [key, value] : *sum.labels) add_label(sample, key, value);
      if (labels_records_ && sum.values[0] != Value::whole(1))
        add_label(sample, records_label, sum.values[0].to_string());
    }
    if (buffer_.size() < 1 << 16) return;
    compressor_->write(buffer_, false, sink_);
    buffer_.clear();
  }

  /// A number without a unit is written as text, as it may be an id. Go's sizes, under `bytes`, are the
  /// exception.
  void add_label(Builder<SampleField>& sample, std::string_view key, std::string_view value) {
    Builder<LabelField> label(sample, SampleField::label);
    label.add_int64(LabelField::key, tables_.text(key));
    const std::optional<LabelNumber> parsed = LabelNumber::parse(value);
    if (!parsed || (parsed->unit.empty() && key != "bytes" && key != records_label))
      return label.add_int64(LabelField::str, tables_.text(value));
    label.add_int64(LabelField::num, parsed->number);
    if (!parsed->unit.empty()) label.add_int64(LabelField::num_unit, tables_.text(parsed->unit));
  }

  WriterContext context_;
  const ProfileTables& profile_;
  TableBuilder tables_;
  std::unique_ptr<Compressor> compressor_;
  ByteSink sink_ = [this](std::string_view bytes) { context_.out << bytes; };
  std::vector<IntegerColumn> columns_ = integer_columns(context_);
  bool labels_records_ = columns_[0].metric != 0;
  std::set<Labels> label_sets_;
  std::map<std::pair<ThreadId, LabelsId>, const Labels*> contexts_;
  tsl::robin_map<Key, std::size_t, KeyHash> places_;
  std::vector<Sum> sums_;
  std::string buffer_;
  std::vector<FrameId> frames_;
  std::vector<std::uint64_t> locations_;
};

}  // namespace
}  // namespace stackpipe::pprof

stackpipe::WriterType stackpipe::pprof_writer() {
  return {.about = {.name = "pprof",
                    .summary = "pprof's gzipped protobuf, with all metrics, labels, lines and inlining",
                    .example = "pprof: out/cpu.pb.gz"},
          .endings = {".pb", ".pprof"},
          .needs = always({.labels = WantedLabels::all(),
                           .metrics = true,
                           .addresses = Needs::Addresses::kept,
                           .lines = true}),
          .make = [](const WriterContext& context) { return std::make_unique<pprof::PprofWriter>(context); }};
}
