#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stackpipe/plugin.hpp>

#include "core/text/json.hpp"
#include "core/text/numbers.hpp"
#include "writers/builtin.hpp"

namespace stackpipe::samples_output {
namespace {

using plugin::Id;

std::string seconds(std::int64_t time) { return format_decimal(time, 9); }

// Each of these omits its JSON member if the value is empty, zero or false.
Json text_if_any(std::string_view text) { return Json::lossless(text).only_if(!text.empty()); }
Json number_if_any(std::uint64_t number) { return Json(number).only_if(number != 0); }
Json flag_if_set(bool is_set) { return Json(true).only_if(is_set); }
Json seconds_if_any(std::int64_t time) { return Json::verbatim(seconds(time)).only_if(time != 0); }
Json address_if(bool is_wanted, std::uint64_t address) {
  return Json(fmt::format("{:#x}", address)).only_if(is_wanted);
}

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
    // With times, a gap is written only directly after a sample, as any other gap adds no information.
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
    Json::Items entries;
    for (const auto& [name, unit] : metrics())
      entries.push_back(Json::object({{"name", Json::lossless(name)},
                                      {"unit", text_if_any(unit)},
                                      {"default", flag_if_set(entries.size() == shown_metric())}}));
    Json::Items inputs;
    // Write the lowest format version that suffices, so that older programs can read the file.
    int version = 1;
    for (const plugin::SampleSource& source : sources) {
      // A single input's name is shown nowhere. Omitting it makes the output independent of the input's path.
      inputs.push_back(source_json(source, sources.size() > 1 ? source.name : ""));
      if (!source.period_type.empty() || !source.metrics.empty() ||
          (source.flags & SP_SOURCE_ESTIMATED_STACKS) != 0)
        version = std::max(version, 2);
      if (source.recorded_at != 0 || source.duration != 0 ||
          (source.flags & (SP_SOURCE_INCOMPLETE | SP_SOURCE_BASELINE)) != 0)
        version = 3;
    }
    return Json::object(
               {{"stackpipe", version}, {"metrics", Json::array(entries)}, {"inputs", Json::array(inputs)}})
        .text();
  }

  [[nodiscard]] Json source_json(const plugin::SampleSource& source, std::string_view name) const {
    const auto has = [&](std::uint32_t flag) { return (source.flags & flag) != 0; };
    const Json measures = Json::array_of(
        source.metrics, [&](std::size_t metric) { return Json::lossless(metrics()[metric].name); });
    const Json period_type = Json::object({{"name", text_if_any(source.period_type)},
                                           {"unit", text_if_any(source.period_unit)},
                                           {"period", source.period_amount}});
    return Json::object({{"name", text_if_any(name)},
                         {"baseline", flag_if_set(has(SP_SOURCE_BASELINE))},
                         {"exact", flag_if_set(has(SP_SOURCE_CALLS))},
                         {"estimated_stacks", flag_if_set(has(SP_SOURCE_ESTIMATED_STACKS))},
                         {"incomplete", flag_if_set(has(SP_SOURCE_INCOMPLETE))},
                         {"event", text_if_any(source.event)},
                         {"measures", measures.only_if(!source.metrics.empty())},
                         {"timing", has(SP_HAS_TIMES)  ? "clock"
                                    : has(SP_IN_ORDER) ? "sequence"
                                                       : "none"},
                         {"counting", has(SP_SOURCE_ODD_COUNTS) ? "unknown"
                                      : has(SP_NOT_SAMPLED)     ? "records"
                                                                : "samples"},
                         {"period", seconds_if_any(source.period)},
                         {"period_origin", has(SP_SOURCE_STATED_PERIOD)      ? "stated"
                                           : has(SP_SOURCE_ESTIMATED_PERIOD) ? "estimated"
                                                                             : "unknown"},
                         {"period_type", period_type.only_if(!source.period_type.empty())},
                         {"recorded_at", seconds_if_any(source.recorded_at)},
                         {"duration", seconds_if_any(source.duration)},
                         {"max_gap", text_if_any(source.max_gap)}});
  }

  /// A frame that has only a name is a string.
  [[nodiscard]] std::string frame_json(Id id) const {
    const plugin::Frame text = frame(id);
    const plugin::FrameDetails details = frame_details(id);
    const auto has = [&](std::uint32_t flag) { return ((text.flags | details.flags) & flag) != 0; };
    const Json name = Json::lossless(text.name);
    const Json::Members members{
        {"name", name},
        {"module", text_if_any(text.module)},
        {"file", text_if_any(text.file)},
        {"line", number_if_any(text.line)},
        {"kind", text_if_any(has(SP_FRAME_KERNEL) ? "kernel"
                             : has(SP_FRAME_JIT)  ? "jit"
                                                  : "")},
        {"inlined", flag_if_set(has(SP_FRAME_INLINED))},
        {"unfinished", flag_if_set(has(SP_FRAME_UNFINISHED))},
        {"start_line", number_if_any(details.start_line)},
        {"unsymbolized", flag_if_set(has(SP_UNSYMBOLIZED))},
        {"address", address_if(has(SP_HAS_ADDRESS), details.address)},
        {"mapping_start", address_if(details.mapping_start != 0, details.mapping_start)},
        {"mapping_limit", address_if(details.mapping_limit != 0, details.mapping_limit)},
        {"file_offset", address_if(details.file_offset != 0, details.file_offset)},
        {"build_id", text_if_any(details.build_id)}};
    const bool has_more = std::any_of(members.begin() + 1, members.end(),
                                      [](const auto& member) { return !member.second.text().empty(); });
    return (has_more ? Json::object(members) : name).text();
  }

  [[nodiscard]] std::string labels_json(Id id) const {
    const plugin::Labels all = labels(id);
    Json::Members members;
    for (auto label = all.begin(); label != all.end();) {
      const std::string_view key = label->first;
      Json::Items values;
      for (; label != all.end() && label->first == key; ++label)
        values.push_back(Json::lossless(label->second));
      members.emplace_back(key, values.size() == 1 ? values[0] : Json::array(values));
    }
    return Json::object(members).text();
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
      known.json = Json::object({{"name", text_if_any(name)},
                                 {"pid", Json(pid).only_if(pid != SP_UNKNOWN)},
                                 {"tid", Json(tid).only_if(tid != SP_UNKNOWN)},
                                 {"input", number_if_any(known.source)}})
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
    if (plugin::Amount(values[0]) != plugin::Amount(1))
      add_member(R"("count":)", plugin::Amount(values[0]).to_string());
    if (values.size() == 2) add_member(R"("weight":)", plugin::Amount(values[1]).to_string());
    if (values.size() <= 2) return;
    std::vector<std::string> weights;
    for (const plugin::Amount value : values.subspan(1)) weights.push_back(value.to_string());
    add_member(R"("weight":)", fmt::format("[{}]", fmt::join(weights, ",")));
  }

  std::vector<Clock> clocks_;  ///< Indexed by source.
  std::vector<std::string> frames_;
  std::vector<std::string> labels_;
  std::vector<KnownThread> threads_;
  std::map<std::tuple<std::size_t, std::int64_t, std::int64_t, std::string>, bool> open_samples_;
  std::string line_;
};

}  // namespace

}  // namespace stackpipe::samples_output

void stackpipe::add_samples_writer(plugin::LinkedPlugin& components) {
  components.add<samples_output::SamplesWriter>();
}
