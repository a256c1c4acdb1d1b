#include <fmt/core.h>

#include "core/text/escape.hpp"
#include "readers/samples/vocabulary.hpp"
#include "writers/builtin.hpp"

namespace stackpipe {
namespace {

std::string seconds(Time time) { return format_decimal(time, 9); }

class JsonObject {
 public:
  JsonObject& add(std::string_view key, std::string_view json, bool is_wanted = true) {
    if (is_wanted)
      members_ += fmt::format("{}{}:{}", members_.empty() ? "" : ",", lossless_json_string(key), json);
    return *this;
  }

  /// Left out where it is empty.
  JsonObject& add_text(std::string_view key, std::string_view text) {
    return add(key, lossless_json_string(text), !text.empty());
  }

  [[nodiscard]] std::string str() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

void append_item(std::string& list, const std::string& json) { list += (list.empty() ? "" : ",") + json; }

std::string header_json(const Profile& profile, std::size_t default_metric) {
  std::string metrics;
  for (std::size_t i = 0; i < profile.metrics.size(); ++i) {
    const Metric& metric = profile.metrics[i];
    append_item(metrics, JsonObject()
                             .add("name", lossless_json_string(metric.name))
                             .add_text("unit", metric.unit)
                             .add("default", "true", i == default_metric)
                             .str());
  }
  std::string inputs;
  for (const Source& source : profile.sources) {
    JsonObject input;
    // With one input its name shows nowhere, and equal input then gives equal bytes from any path.
    input.add_text("name", profile.sources.size() > 1 ? source.name : "");
    input.add("exact", "true", source.is_exact)
        .add_text("event", source.event)
        .add_text("timing", word_for(source.timing))
        .add_text("counting", word_for(source.counting));
    input.add("period", seconds(source.period), source.period != 0)
        .add_text("period_origin", word_for(source.period_origin));
    const PeriodType& type = source.period_type;
    input.add("period_type",
              JsonObject()
                  .add_text("name", type.name)
                  .add_text("unit", type.unit)
                  .add("period", std::to_string(type.period))
                  .str(),
              !type.name.empty());
    append_item(inputs, input.add_text("max_gap", source.max_gap.to_string()).str());
  }
  // The lowest version that will do, so that older programs read what they can.
  const bool needs_version_2 = std::ranges::any_of(
      profile.sources, [](const Source& source) { return !source.period_type.name.empty(); });
  return JsonObject()
      .add("stackpipe", needs_version_2 ? "2" : "1")
      .add("metrics", '[' + metrics + ']')
      .add("inputs", '[' + inputs + ']')
      .str();
}

std::string frame_json(const FrameText& frame) {
  std::string name = lossless_json_string(frame.name);
  if (frame.module.empty() && frame.file.empty() && frame.line == 0 && frame.kind == CodeKind::native &&
      !frame.inlined && !frame.unfinished)
    return name;
  JsonObject object;
  object.add("name", name).add_text("module", frame.module).add_text("file", frame.file);
  object.add("line", std::to_string(frame.line), frame.line != 0);
  object.add_text("kind", frame.kind == CodeKind::native ? "" : word_for(frame.kind));
  return object.add("inlined", "true", frame.inlined).add("unfinished", "true", frame.unfinished).str();
}

/// The whole member with its comma, or nothing for the one nameless thread.
std::string thread_member(const ThreadText& thread) {
  const std::string key = R"("thread":)";
  if (thread.pid == unknown_id && thread.tid == unknown_id && index_of(thread.source) == 0) {
    return thread.name.empty() ? "" : key + lossless_json_string(thread.name) + ',';
  }
  JsonObject object;
  object.add_text("name", thread.name).add("pid", std::to_string(thread.pid), thread.pid != unknown_id);
  object.add("tid", std::to_string(thread.tid), thread.tid != unknown_id);
  return key +
         object.add("input", std::to_string(index_of(thread.source)), index_of(thread.source) != 0).str() +
         ',';
}

std::string labels_json(const Labels& labels) {
  JsonObject object;
  for (auto label = labels.begin(); label != labels.end();) {
    const auto first = label;
    std::string values;
    for (; label != labels.end() && label->first == first->first; ++label)
      append_item(values, lossless_json_string(label->second));
    object.add(first->first, label - first == 1 ? values : '[' + values + ']');
  }
  return object.str();
}

class SamplesWriter final : public Writer {
 public:
  explicit SamplesWriter(const WriterContext& context) : profile_(context.profile), out_(context.out) {
    out_ << header_json(profile_, context.metric) << '\n';
  }

  void write(const Sample& sample) override {
    const Symbols& symbols = profile_.symbols;
    const Source& source = profile_.source_of(sample.thread);
    // With times, one gap says as much as many in a row, and none is needed before a thread's first sample.
    const bool follows_sample =
        std::exchange(has_open_sample_[symbols.track(sample.thread)], sample.is_absent ? 0 : 1) != 0;
    const bool marks_time = source.timing == Timing::sequence || source.is_exact ||
                            (source.timing == Timing::clock && follows_sample);
    if (sample.is_absent && !marks_time) return;
    out_ << (sample.is_absent ? R"({"gap":true,)" : "{");
    if (source.timing == Timing::clock) out_ << R"("ts":)" << seconds(sample.time) << ',';
    if (sample.period != source.period) out_ << R"("period":)" << seconds(sample.period) << ',';
    out_ << remembered(threads_[sample.thread], [&] { return thread_member(symbols.thread(sample.thread)); });
    if (!sample.is_absent) write_values(sample);
    if (sample.labels != LabelsId::none) {
      out_ << R"("labels":)"
           << remembered(labels_[sample.labels], [&] { return labels_json(symbols.labels(sample.labels)); })
           << ',';
    }
    out_ << R"("stack":[)";
    profile_.stacks.path(sample.stack, path_);
    for (const FrameId& frame : path_) {
      out_ << (&frame == path_.data() ? "" : ",")
           << remembered(frames_[frame], [&] { return frame_json(symbols.frame(frame)); });
    }
    out_ << "]}\n";
  }

  void finish() override {}

 private:
  template <typename Make>
  static const std::string& remembered(std::string& text, Make make) {
    if (text.empty()) text = make();
    return text;
  }

  void write_values(const Sample& sample) {
    if (sample.count() != Value::whole(1)) out_ << R"("count":)" << sample.count().to_string() << ',';
    const std::size_t metrics = profile_.metrics.size();
    if (metrics == 1) return;
    out_ << R"("weight":)" << (metrics > 2 ? "[" : "");
    for (std::size_t i = 1; i < metrics; ++i) out_ << (i == 1 ? "" : ",") << sample.value(i).to_string();
    out_ << (metrics > 2 ? "]," : ",");
  }

  const Profile& profile_;
  Output& out_;
  IdMap<FrameId, std::string> frames_;
  IdMap<ThreadId, std::string> threads_;
  IdMap<LabelsId, std::string> labels_;
  IdMap<TrackId, char> has_open_sample_;
  std::vector<FrameId> path_;
};

}  // namespace

WriterType samples_writer() {
  return {
      .about = {.name = "samples",
                .summary = "JSON Lines that hold all of every sample, for scripts or to read back",
                .example = "samples: out/cpu.jsonl.zst"},
      .endings = {".jsonl", ".ndjson"},
      .needs =
          [](const Options&) { return Needs{.order = Order::global, .labels = true, .all_metrics = true}; },
      .make = [](const WriterContext& context) { return std::make_unique<SamplesWriter>(context); }};
}

}  // namespace stackpipe
