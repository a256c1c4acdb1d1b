#include <fmt/core.h>

#include <deque>

#include "core/io/input.hpp"
#include "core/text/units.hpp"
#include "readers/builtin.hpp"
#include "readers/json/stream.hpp"
#include "readers/otlp/profiles.hpp"
#include "readers/pprof/report_text.hpp"
#include "readers/shared/clock_time.hpp"
#include "readers/shared/protobuf.hpp"

namespace stackpipe::otlp {
namespace {

template <typename Work>
void explaining_damage(const std::string& name, Work work) {
  const auto fail = [&](std::string_view state) {
    throw RunError(fmt::format("{}: this OpenTelemetry profile {}", printable(name), state));
  };
  try {
    work();
  } catch (const protozero::end_of_buffer_exception&) {
    fail("is cut off or damaged, and cannot be read in part");
  } catch (const protozero::exception&) {
    fail(
        "is damaged, or has a layout of opentelemetry-proto 1.9 or earlier: a field is not what 1.10 has "
        "there");
  } catch (const Unreadable& error) {
    fail(error.what());
  }
}

/// A command line or the environment may hold secrets.
bool is_private(std::string_view key) {
  return key == "process.command_line" || key == "process.command_args" ||
         key.starts_with("process.environment_variable");
}

class OtlpReader final : public StreamReader {
 public:
  explicit OtlpReader(const OpenRequest& request)
      : name_(request.name), symbols_(request.symbols), notes_(request.notes), addresses_(request) {
    const std::string_view bytes = request.head.whole();
    if (request.head.is_cut())
      request.fail("this OpenTelemetry profile is cut off, and cannot be read in part");
    explaining_damage(name_, [&] {
      const bool is_json = !starts_as_protobuf(bytes) && starts_json_object(bytes);
      for (const std::string_view message : is_json ? from_json(bytes, request) : split_messages(bytes))
        documents_.emplace_back(message, symbols_, addresses_);
    });
    list_metrics(request.limits);
    for (Document& document : documents_) {
      for (const ProfileGroup& group : document.groups) plan(document, group);
    }
    if (plans_.empty()) request.fail("this OpenTelemetry profile has no samples");
    const auto measures_all = [&](const Source& source) {
      return source.event.metrics == contents.sources[0].event.metrics;
    };
    if (std::ranges::all_of(contents.sources, measures_all)) {
      for (Source& source : contents.sources) source.event.metrics.clear();
    }
    contents.origin.date = date_of(contents.sources[0].recorded_at);
  }

  void read(ByteSource& /*input*/, Batch& out) override {
    explaining_damage(name_, [&] {
      for (const Plan& plan : plans_) {
        for (std::size_t index = 0; index < plan.group->columns[0].samples.size(); ++index)
          take_sample(plan, index, out);
      }
    });
    addresses_.report();
  }

  Contents contents{.format = "otlp", .sources = {}};

 private:
  /// How the samples of a group are read.
  struct Plan {
    Dictionary* dictionary;
    const ProfileGroup* group;
    std::array<SourceId, 2> sources{};  ///< For samples without times, and with them.
    std::size_t timed_metric = 0;       ///< If not 0, the metric that each count adds the period to.
  };

  /// A collector's file has a document in each line.
  std::vector<std::string_view> from_json(std::string_view text, const OpenRequest& request) {
    Limits limits = request.limits;
    limits.record_mib = limits.whole_mib;
    JsonParser parser(limits);
    const bool has_lines = contains(trim(text.substr(0, text.find_last_not_of(" \t\r\n"))), "\n") &&
                           parser.parse(line_at(text, 0)) != nullptr;
    std::vector<std::string_view> messages;
    for (std::size_t line = 1; !skip_json_space(text).empty(); ++line) {
      const std::string_view document = has_lines ? take_until(text, '\n') : std::exchange(text, "");
      if (skip_json_space(document).empty()) continue;
      const JsonValue* const json = parser.parse(document, line - 1);
      if (json == nullptr)
        throw Unreadable(fmt::format("is cut off or damaged{}: {}",
                                     has_lines ? fmt::format(" in line {}", line) : "", parser.complaint()));
      messages.emplace_back(translations_.emplace_back(protobuf_of(*json)));
    }
    return messages;
  }

  /// A count of samples with a period of time stands for time too, as it does in pprof's own CPU profiles.
  static std::optional<Metric> time_of_counts(const Document& document, const ProfileGroup& group) {
    const bool has_only_counts = group.columns.size() == 1 && group.columns[0].metric == Metric::samples();
    const bool has_period = group.period.period > 0 && group.period.period < std::uint64_t{1} << 40 &&
                            nanoseconds_in(group.period.unit) && !group.period.name.empty();
    if (document.dictionary.is_own || !has_only_counts || !has_period) return std::nullopt;
    return Metric{group.period.name, "nanoseconds"};
  }

  [[nodiscard]] std::size_t place_of(const Metric& metric) const {
    return std::ranges::find(contents.metrics, metric) - contents.metrics.begin();
  }

  void list_metrics(const Limits& limits) {
    std::vector<std::pair<std::uint64_t, Metric>> listed;
    std::string wanted;
    bool has_bare_counts = false;
    std::map<Time, Metric> times_by_period;
    for (const Document& document : documents_) {
      for (const auto& [key, value] : document.notes)
        wanted = wanted.empty() && key == default_type_key ? value : wanted;
      for (const ProfileGroup& group : document.groups) {
        for (const ProfileGroup::Column& column : group.columns)
          listed.emplace_back(column.order, column.metric);
        const std::optional<Metric> time = time_of_counts(document, group);
        if (time) listed.emplace_back(0, *time);
        if (time) times_by_period[static_cast<Time>(group.period.period)] = *time;
        has_bare_counts = has_bare_counts || (!time && group.columns.size() == 1 &&
                                              group.columns[0].metric == Metric::samples());
      }
    }
    if (listed.empty()) return;
    const auto named = std::ranges::find(listed, wanted, [](const auto& entry) { return entry.second.name; });
    // Only the default metric's events count toward `samples`, so counts alone would be lost under another.
    Metric shown = has_bare_counts ? Metric::samples() : (named != listed.end() ? *named : listed[0]).second;
    // Samples of different periods are comparable only as time.
    if (!has_bare_counts && shown == Metric::samples() && times_by_period.size() > 1)
      shown = times_by_period.begin()->second;
    std::ranges::stable_sort(listed, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [order, metric] : listed) {
      if (place_of(metric) == contents.metrics.size()) contents.metrics.push_back(metric);
      limits.metrics.check(contents.metrics.size());
    }
    contents.default_metric = place_of(shown);
  }

  void plan(Document& document, const ProfileGroup& group) {
    Plan& plan = plans_.emplace_back(Plan{&document.dictionary, &group});
    Source source{.name = name_,
                  .event = {.counting = Counting::records},
                  .recorded_at = group.start,
                  .duration = group.duration};
    for (const ProfileGroup::Column& column : group.columns) {
      const std::size_t metric = place_of(column.metric);
      if (metric == 0) source.event.counting = Counting::samples;
      if (metric != 0 || contents.default_metric == 0) source.event.metrics.push_back(metric);
    }
    if (const std::optional<Metric> time = time_of_counts(document, group))
      source.event.metrics.push_back(plan.timed_metric = place_of(*time));
    std::ranges::sort(source.event.metrics);
    pprof::apply_period(group.period, source);
    source.is_incomplete =
        std::ranges::count(document.notes, Labels::value_type(comment_key, incomplete_note)) > 0;
    source.has_estimated_stacks =
        std::ranges::count(document.notes, Labels::value_type(comment_key, estimated_stacks_note)) > 0;
    if (group.has_untimed_samples) plan.sources[0] = add_source(source);
    source.timing = Timing::clock;
    if (group.has_timed_samples) plan.sources[1] = add_source(source);
  }

  /// Groups of one event share a source, so that a thread is one thread in all of them.
  SourceId add_source(const Source& source) {
    const auto kind = [](const Source& of) {
      return std::tie(of.timing, of.event.metrics, of.event.counting, of.event.period, of.event.period_type,
                      of.is_incomplete, of.has_estimated_stacks);
    };
    const auto found = std::ranges::find_if(contents.sources,
                                            [&](const Source& other) { return kind(other) == kind(source); });
    const auto id = id_at<SourceId>(found - contents.sources.begin());
    if (found == contents.sources.end()) {
      contents.sources.push_back(source);
    } else {
      found->span_time_of(source);
    }
    return id;
  }

  /// Sets the record's thread and labels, and returns how many records an observation stands for.
  Value take_context(const Plan& plan, const Observations& sample, Record& record) {
    Labels labels;
    for (const std::uint64_t attribute : sample.attributes) plan.dictionary->add_attribute(attribute, labels);
    plan.dictionary->add_link(sample.link, labels);
    const std::size_t own = labels.size();
    for (const auto& label : plan.group->labels) {
      if (std::none_of(labels.begin(), labels.begin() + static_cast<std::ptrdiff_t>(own),
                       [&](const auto& other) { return other.first == label.first; }))
        labels.push_back(label);
    }
    ThreadText thread{.source = plan.sources.at(sample.times.empty() ? 0 : 1)};
    Value records = Value::whole(1);
    Labels kept;
    for (const auto& [key, value] : labels) {
      const std::optional<std::int64_t> id =
          key == pid_key || key == tid_key ? parse_integer<std::int64_t>(value) : std::nullopt;
      if (id) {
        (key == pid_key ? thread.pid : thread.tid) = *id;
      } else if (key == thread_name_key) {
        thread.name = value;
      } else if (key == records_key) {
        records = std::clamp(Value::from_billionths(parse_decimal(value).value_or(Decimal{}).billionths),
                             Value{}, Value::largest());
      } else if (is_private(key)) {
        notes_.remark(
            "the attributes with a process's command line and environment are left out, as they may hold "
            "secrets");
      } else {
        kept.emplace_back(key, value);
      }
    }
    record.thread = symbols_.intern(thread);
    record.labels = symbols_.intern(std::move(kept));
    record.period = contents.sources[index_of(thread.source)].event.period;
    return records;
  }

  /// Messages give a sample's index in place of a line number.
  void take_sample(const Plan& plan, std::size_t index, Batch& out) {
    const std::vector<ProfileGroup::Column>& columns = plan.group->columns;
    samples_.resize(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i)
      samples_[i].read(columns[i].samples[index], *plan.dictionary);
    Record record{.line = samples_read_++};
    out.count_lines(1);
    for (const Observations& sample : samples_) {
      if (std::ranges::any_of(sample.values, [](std::int64_t value) { return value < 0; }))
        return out.skip(record.line, "a value of this sample is negative", "");
    }
    const Value records = take_context(plan, samples_[0], record);
    plan.dictionary->find_stack(samples_[0].stack, frames_);
    const NodeId stack = tree_->extend(NodeId::root, frames_);
    for (std::size_t at = 0; at < samples_[0].size(); ++at) {
      values_.assign(contents.metrics.size(), Value{});
      values_[0] = records;
      for (std::size_t i = 0; i < columns.size(); ++i)
        values_[place_of(columns[i].metric)] =
            Value::whole(samples_[i].values.empty() ? 1 : samples_[i].values[at])
                .times(Int128{columns[i].scale} * billion);
      if (plan.timed_metric != 0)
        values_[plan.timed_metric] = values_[0].times(Int128{record.period} * billion);
      if (!samples_[0].times.empty()) record.time = samples_[0].times[at];
      out.add(record, tree_, stack, values_);
    }
  }

  std::string name_;
  Symbols& symbols_;
  Notes& notes_;
  AddressFrames addresses_;
  std::deque<std::string> translations_;
  std::deque<Document> documents_;
  std::vector<Plan> plans_;
  std::shared_ptr<CallTree> tree_ = std::make_shared<CallTree>();
  std::uint64_t samples_read_ = 0;
  std::vector<Observations> samples_;
  std::vector<FrameId> frames_;
  std::vector<Value> values_;
};

Likeness sniff(const Head& head) {
  const std::string_view text = head.text();
  if (starts_as_protobuf(text)) return Likeness::certain;
  if (!starts_json_object(text) ||
      !(contains(text, "Profiles\"") || contains(text, "_profiles\"") || contains(text, "\"dictionary\"")))
    return Likeness::none;
  const bool is_otlp = first_json_value(text, {"resourceProfiles[].scopeProfiles[].profiles[].sampleType",
                                               "resourceProfiles[].resource",
                                               "resourceProfiles[].scopeProfiles[].profiles[].profileId",
                                               "resource_profiles[].scope_profiles[].profiles[].sample_type",
                                               "dictionary.attributeTable[]", "dictionary.mappingTable[]"})
                           .has_value();
  return is_otlp ? Likeness::certain : Likeness::none;
}

}  // namespace
}  // namespace stackpipe::otlp

stackpipe::ReaderType stackpipe::otlp_reader() {
  return {
      .about = {.name = "otlp",
                .summary = "OpenTelemetry profiles, as protobuf or JSON, in the layout of "
                           "opentelemetry-proto 1.10 and later",
                .example = "otlp: profiles.otlp",
                .options = {symbol_path_option(), inline_option()}},
      .sniff = otlp::sniff,
      .open =
          [](const OpenRequest& request) {
            auto reader = std::make_unique<otlp::OtlpReader>(request);
            const Contents contents = reader->contents;
            return OpenedInput{contents, std::move(reader)};
          },
      .prepare_input =
          [](const RawInput& raw) {
            if (!otlp::starts_as_protobuf(raw.input.bytes().peek(1 << 20))) return false;
            raw.input.keep_bytes();
            return true;
          },
      .sample =
          R"({"resourceProfiles": [{"scopeProfiles": [{"profiles": [{"sampleType": {"typeStrindex": 1, "unitStrindex": 2},
   "samples": [{"stackIndex": 1, "values": ["30"]}]}]}]}],
 "dictionary": {"stringTable": ["", "cpu", "ms", "main"], "functionTable": [{}, {"nameStrindex": 3}],
   "locationTable": [{}, {"lines": [{"functionIndex": 1}]}], "stackTable": [{}, {"locationIndices": [1]}]}}
)",
      .is_own_output =
          [](Head& head) {
            return contains(head.text(), ", pipeline hash ") ? Likeness::certain : Likeness::none;
          }};
}
