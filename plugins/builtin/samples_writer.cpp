#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "builtin.hpp"

namespace stackpipe::builtin {
namespace {

using plugin::Amount;
using plugin::Id;

std::string seconds(std::int64_t time) {
  constexpr std::uint64_t billion = 1'000'000'000;
  const std::uint64_t size =
      time < 0 ? 0 - static_cast<std::uint64_t>(time) : static_cast<std::uint64_t>(time);
  return (time < 0 ? "-" : "") +
         Amount(sp_amount{size / billion, static_cast<std::uint32_t>(size % billion)}).to_string();
}

std::string list_of(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

/// Members are left out where they have nothing to say.
class JsonObject {
 public:
  explicit JsonObject(const plugin::Writer& host) : host_(host) {}

  JsonObject& add(std::string_view key, std::string_view json, bool is_wanted = true) {
    if (is_wanted) members_.push_back(host_.quote_json(key).append(":").append(json));
    return *this;
  }
  JsonObject& add_text(std::string_view key, std::string_view text) {
    return add(key, host_.quote_json(text), !text.empty());
  }
  JsonObject& add_number(std::string_view key, std::uint64_t number) {
    return add(key, std::to_string(number), number != 0);
  }
  JsonObject& add_flag(std::string_view key, bool is_set) { return add(key, "true", is_set); }
  JsonObject& add_address(std::string_view key, std::uint64_t address, bool is_wanted) {
    return add(key, fmt::format("\"{:#x}\"", address), is_wanted);
  }

  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] std::string text() const { return fmt::format("{{{}}}", fmt::join(members_, ",")); }

 private:
  const plugin::Writer& host_;
  std::vector<std::string> members_;
};

class SamplesWriter final : public plugin::Writer {
 public:
  static plugin::About about() {
    return {.name = "samples",
            .summary = "JSON Lines that hold all of every sample, for scripts or to read back",
            .example = "samples: out/cpu.jsonl.zst",
            .endings = ".jsonl .ndjson",
            .flags = SP_GAPS | SP_ADDRESSES | SP_ALL_EVENTS};
  }

  explicit SamplesWriter(const Host& host) : Writer(host) {
    const std::vector<plugin::SampleSource> sources = sample_sources();
    for (const plugin::SampleSource& source : sources) clocks_.push_back({source.flags, source.period});
    write(header(sources) + '\n');
  }

  void take(const plugin::Sample& sample) override {
    const KnownThread& known = known_thread(sample.thread);
    const auto [flags, usual_period] = clocks_[known.source];
    const std::uint32_t kind = sample_kind();
    // With times, one gap says as much as many in a row, and none is needed before a thread's first sample.
    const bool follows_sample = std::exchange(*known.has_open_sample, kind != SP_GAP);
    const bool has_times = (flags & SP_HAS_TIMES) != 0;
    if (kind == SP_GAP && (flags & (SP_IN_ORDER | SP_SOURCE_CALLS)) == 0 && !(has_times && follows_sample))
      return;

    line_ = kind == SP_GAP ? R"({"gap":true,)" : kind == SP_WAIT ? R"({"wait":true,)" : "{";
    if (has_times) add_member(R"("ts":)", seconds(sample.time));
    if (sample.period != usual_period) add_member(R"("period":)", seconds(sample.period));
    if (!known.json.empty()) add_member(R"("thread":)", known.json);
    if (kind != SP_GAP) add_values(sample.values);
    if (sample.labels != 0)
      add_member(R"("labels":)", cached(labels_, sample.labels, &SamplesWriter::labels_json));
    line_ += R"("stack":[)";
    for (const Id id : sample.stack) (line_ += cached(frames_, id, &SamplesWriter::frame_json)) += ',';
    if (!sample.stack.empty()) line_.pop_back();
    write(line_ += "]}\n");
  }

 private:
  struct Clock {
    std::uint32_t flags;
    std::int64_t period;
  };

  struct KnownThread {
    std::string json;  ///< Empty for the one nameless thread.
    std::size_t source = 0;
    bool* has_open_sample = nullptr;  ///< Shared by all the names of a thread.
  };

  [[nodiscard]] std::string header(const std::vector<plugin::SampleSource>& sources) const {
    std::vector<std::string> entries;
    for (const auto& [name, unit] : metrics())
      entries.push_back(JsonObject(*this)
                            .add("name", quote_json(name))
                            .add_text("unit", unit)
                            .add_flag("default", entries.size() == shown_metric())
                            .text());
    std::vector<std::string> inputs;
    // The lowest version that will do, so that older programs read what they can.
    int version = 1;
    for (const plugin::SampleSource& source : sources) {
      // With one input its name shows nowhere, and equal input then gives equal bytes from any path.
      inputs.push_back(source_json(source, sources.size() > 1 ? source.name : ""));
      if (!source.period_type.empty() || !source.metrics.empty() ||
          (source.flags & SP_SOURCE_ESTIMATED_STACKS) != 0)
        version = std::max(version, 2);
      if (source.recorded_at != 0 || source.duration != 0 || (source.flags & SP_SOURCE_INCOMPLETE) != 0)
        version = 3;
    }
    return JsonObject(*this)
        .add_number("stackpipe", version)
        .add("metrics", list_of(entries))
        .add("inputs", list_of(inputs))
        .text();
  }

  [[nodiscard]] std::string source_json(const plugin::SampleSource& source, std::string_view name) const {
    const auto has = [&](std::uint32_t flag) { return (source.flags & flag) != 0; };
    std::vector<std::string> measures;
    for (const std::size_t metric : source.metrics) measures.push_back(quote_json(metrics()[metric].name));
    const std::string period_type = JsonObject(*this)
                                        .add_text("name", source.period_type)
                                        .add_text("unit", source.period_unit)
                                        .add("period", std::to_string(source.period_amount))
                                        .text();
    return JsonObject(*this)
        .add_text("name", name)
        .add_flag("exact", has(SP_SOURCE_CALLS))
        .add_flag("estimated_stacks", has(SP_SOURCE_ESTIMATED_STACKS))
        .add_flag("incomplete", has(SP_SOURCE_INCOMPLETE))
        .add_text("event", source.event)
        .add("measures", list_of(measures), !measures.empty())
        .add_text("timing", has(SP_HAS_TIMES)  ? "clock"
                            : has(SP_IN_ORDER) ? "sequence"
                                               : "none")
        .add_text("counting", has(SP_SOURCE_ODD_COUNTS) ? "unknown"
                              : has(SP_NOT_SAMPLED)     ? "records"
                                                        : "samples")
        .add("period", seconds(source.period), source.period != 0)
        .add_text("period_origin", has(SP_SOURCE_STATED_PERIOD)      ? "stated"
                                   : has(SP_SOURCE_ESTIMATED_PERIOD) ? "estimated"
                                                                     : "unknown")
        .add("period_type", period_type, !source.period_type.empty())
        .add("recorded_at", seconds(source.recorded_at), source.recorded_at != 0)
        .add("duration", seconds(source.duration), source.duration != 0)
        .add_text("max_gap", source.max_gap)
        .text();
  }

  [[nodiscard]] std::string frame_json(Id id) const {
    const plugin::Frame text = frame(id);
    const plugin::FrameDetails details = frame_details(id);
    const auto has = [&](std::uint32_t flag) { return (text.flags & flag) != 0; };
    JsonObject object(*this);
    object.add("name", quote_json(text.name))
        .add_text("module", text.module)
        .add_text("file", text.file)
        .add_number("line", text.line)

        .add_text("kind", has(SP_FRAME_KERNEL) ? "kernel"
                          : has(SP_FRAME_JIT)  ? "jit"
                                               : "")
        .add_flag("inlined", has(SP_FRAME_INLINED))
        .add_flag("unfinished", has(SP_FRAME_UNFINISHED))
        .add_number("start_line", details.start_line)
        .add_flag("unsymbolized", (details.flags & SP_UNSYMBOLIZED) != 0)
        .add_address("address", details.address, (details.flags & SP_HAS_ADDRESS) != 0)
        .add_address("mapping_start", details.mapping_start, details.mapping_start != 0)
        .add_address("mapping_limit", details.mapping_limit, details.mapping_limit != 0)
        .add_address("file_offset", details.file_offset, details.file_offset != 0)
        .add_text("build_id", details.build_id);
    return object.size() == 1 ? quote_json(text.name) : object.text();
  }

  [[nodiscard]] std::string labels_json(Id id) const {
    const plugin::Labels all = labels(id);
    JsonObject object(*this);
    for (auto label = all.begin(); label != all.end();) {
      const std::string_view key = label->first;
      std::vector<std::string> values;
      for (; label != all.end() && label->first == key; ++label) values.push_back(quote_json(label->second));
      object.add(key, values.size() == 1 ? values[0] : list_of(values));
    }
    return object.text();
  }

  const KnownThread& known_thread(Id id) {
    if (id >= threads_.size()) threads_.resize(std::size_t{id} + 1);
    KnownThread& known = threads_[id];
    if (known.has_open_sample != nullptr) return known;
    const auto [name, pid, tid] = thread(id);
    known.source = source_of(id);
    known.has_open_sample =
        &open_samples_[{known.source, pid, tid, std::string(tid == SP_UNKNOWN ? name : "")}];
    if (pid != SP_UNKNOWN || tid != SP_UNKNOWN || known.source != 0) {
      known.json = JsonObject(*this)
                       .add_text("name", name)
                       .add("pid", std::to_string(pid), pid != SP_UNKNOWN)
                       .add("tid", std::to_string(tid), tid != SP_UNKNOWN)
                       .add_number("input", known.source)
                       .text();
    } else if (!name.empty()) {
      known.json = quote_json(name);
    }
    return known;
  }

  const std::string& cached(std::vector<std::string>& texts, Id id,
                            std::string (SamplesWriter::*make)(Id) const) {
    if (id >= texts.size()) texts.resize(std::size_t{id} + 1);
    if (texts[id].empty()) texts[id] = (this->*make)(id);
    return texts[id];
  }

  void add_member(std::string_view key, std::string_view json) { line_.append(key).append(json) += ','; }

  void add_values(std::span<const sp_amount> values) {
    if (Amount(values[0]) != Amount(1)) add_member(R"("count":)", Amount(values[0]).to_string());
    if (values.size() == 2) add_member(R"("weight":)", Amount(values[1]).to_string());
    if (values.size() <= 2) return;
    std::vector<std::string> weights;
    for (const Amount value : values.subspan(1)) weights.push_back(value.to_string());
    add_member(R"("weight":)", list_of(weights));
  }

  std::vector<Clock> clocks_;  ///< For each source.
  std::vector<std::string> frames_;
  std::vector<std::string> labels_;
  std::vector<KnownThread> threads_;
  std::map<std::tuple<std::size_t, std::int64_t, std::int64_t, std::string>, bool> open_samples_;
  std::string line_;
};

}  // namespace

void add_samples_writer(plugin::LinkedPlugin& components) { components.add<SamplesWriter>(); }

}  // namespace stackpipe::builtin
