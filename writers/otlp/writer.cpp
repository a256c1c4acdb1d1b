#include <fmt/core.h>

#include <set>

#include "core/component/version.hpp"
#include "core/io/compression.hpp"
#include "core/text/strings.hpp"
#include "readers/shared/clock_time.hpp"
#include "writers/builtin.hpp"
#include "writers/otlp/dictionary_builder.hpp"
#include "writers/shared/integer_columns.hpp"
#include "writers/shared/stack_ranks.hpp"

namespace stackpipe::otlp {
namespace {

/// Earlier times count from the machine's start, or from the recording's. This is in 2001.
constexpr Time least_date = Time{billion} * billion;

/// Whether the conventions have a label describe where samples come from, and not one sample.
bool describes_resource(std::string_view key) {
  constexpr std::array groups{"service", "host",       "container", "k8s",
                              "cloud",   "deployment", "os",        "telemetry"};
  return contains(key, ".") && std::ranges::count(groups, key.substr(0, key.find('.'))) > 0;
}

class OtlpWriter final : public Writer {
 public:
  explicit OtlpWriter(const WriterContext& context)
      : context_(context), profile_(context.profile), dictionary_(profile_) {
    const std::string path = to_lower(without_compression_ending(context.options.text("path")));
    is_json_ = context.options.is_given("format") ? context.options.text("format") == "json"
                                                  : path.ends_with(".json");
    if (!is_json_) refuse_terminal(context);
  }

  void write(const Sample& sample) override {
    if (sample.is_gap || std::ranges::all_of(sample.values, &Value::is_zero)) return;
    Context*& context = known_contexts_[{sample.thread, sample.labels}];
    if (context == nullptr) context = &context_for(sample);
    Scope& scope = *context->scope;
    Row& row = context->rows[{sample.stack, scope.has_times && !scope.counts ? sample.count() : Value{}}];
    if (scope.has_times) {
      row.times.push_back(date_of(sample));
      scope.earliest = std::min(scope.earliest, row.times.back());
      scope.latest = std::max(scope.latest, row.times.back());
    }
    if (scope.has_times || row.values.empty()) row.values.resize(row.values.size() + profile_.metrics.size());
    for (std::size_t i = 0; i < sample.values.size(); ++i)
      row.values[row.values.size() - profile_.metrics.size() + i] += sample.values[i];
  }

  void finish() override {
    ranks_ = rank_stacks(profile_);
    Encoded<DataField> data;
    for (auto& [attributes, scopes] : resources_) {
      Encoded<ResourceField> resource;
      for (const auto& attribute : attributes) resource.bytes(ResourceField::attribute, key_value(attribute));
      Encoded<ResourceProfilesField> message;
      message.bytes(ResourceProfilesField::resource, resource.text);
      for (auto& [event, scope] : scopes)
        message.bytes(ResourceProfilesField::scope_profiles, encode_scope(scope));
      data.bytes(DataField::resource_profiles, message.text);
    }
    data.bytes(DataField::dictionary, dictionary_.finish());
    context_.out << (is_json_ ? json_of(data.text) + '\n' : data.text);
  }

 private:
  using Attributes = std::map<std::string, std::vector<std::string>>;

  struct Row {
    std::vector<Time> times;
    std::vector<Value> values;  ///< Those of all metrics, for each time or once.
  };

  struct Scope;

  struct Context {
    Scope* scope = nullptr;
    std::map<std::pair<StackId, Value>, Row>
        rows{};  ///< By stack, and by the count that each of its observations has.
  };

  /// The samples of one event. It has a profile for each of the event's metrics, and all have the same
  /// samples.
  struct Scope {
    std::vector<IntegerColumn> columns;  ///< The metric that is shown is first.
    bool counts = false;                 ///< One of the columns is `samples`.
    bool has_times = false;
    std::set<const Source*> sources;
    Time earliest = INT64_MAX;
    Time latest = 0;
    std::map<Attributes, Context> contexts;
  };

  Context& context_for(const Sample& sample) {
    std::array<Attributes, 2> attributes;
    for (const auto& [key, value] : profile_.symbols.labels(sample.labels))
      attributes.at(describes_resource(key) ? 0 : 1)[key].push_back(value);
    const ThreadText thread = profile_.symbols.thread(sample.thread);
    if (!thread.name.empty()) attributes[1][std::string(thread_name_key)] = {std::string(thread.name)};
    if (thread.pid != unknown_id) attributes[1][std::string(pid_key)] = {std::to_string(thread.pid)};
    if (thread.tid != unknown_id) attributes[1][std::string(tid_key)] = {std::to_string(thread.tid)};
    const Source& source = profile_.source_of(sample.thread);
    const bool has_times = context_.options.flag("times") && source.timing == Timing::clock;
    const Event& event = source.event;
    Scope& scope =
        resources_[attributes[0]][{!profile_.measures(source, context_.metric), event.metrics, has_times,
                                   event.period_origin == PeriodOrigin::stated ? event.period : 0}];
    scope.has_times = has_times;
    scope.sources.insert(&source);
    if (scope.columns.empty()) {
      scope.columns = integer_columns(context_);
      std::erase_if(scope.columns,
                    [&](const IntegerColumn& column) { return !profile_.measures(source, column.metric); });
      scope.counts = scope.columns.at(0).metric == 0;
      std::stable_partition(scope.columns.begin(), scope.columns.end(),
                            [&](const IntegerColumn& column) { return column.metric == context_.metric; });
    }
    return scope.contexts.try_emplace(attributes[1], Context{&scope}).first->second;
  }

  [[nodiscard]] Time date_of(const Sample& sample) const {
    const Source& source = profile_.source_of(sample.thread);
    const Time start = start_.value_or(source.earliest < least_date ? source.recorded_at : 0);
    const Int128 time =
        start != 0 || source.earliest < 0 ? Int128{start} + sample.time - source.earliest : sample.time;
    return static_cast<Time>(std::clamp<Int128>(time, 0, INT64_MAX - 1));
  }

  /// Encodes the fields that a row's Sample has in every profile.
  Encoded<SampleField> identity_of(StackId stack, Attributes attributes, Value records) {
    const auto id_called = [&](std::string_view label, std::size_t digits) {
      const auto found = attributes.find(std::string(label));
      const std::string id = found != attributes.end() && found->second.size() == 1 ? found->second[0] : "";
      return id.size() == digits && is_hex(id) && id == to_lower(id) && id.find_first_not_of('0') != npos
                 ? id
                 : "";
    };
    const std::string trace = id_called(trace_label, 32);
    const std::string span = id_called(span_label, 16);
    const bool is_linked = !trace.empty() && !span.empty();
    if (records != Value::whole(1)) attributes[std::string(records_key)] = {records.to_string()};
    std::vector<std::uint64_t> indexes;
    for (const auto& attribute : attributes) {
      if (!is_linked || (attribute.first != trace_label && attribute.first != span_label))
        indexes.push_back(dictionary_.attribute(attribute));
    }
    Encoded<SampleField> sample;
    sample.number(SampleField::stack, dictionary_.stack(stack))
        .packed(SampleField::attribute_indices, indexes);
    return sample.number(SampleField::link, is_linked ? dictionary_.link(trace, span) : 0);
  }

  std::string value_type(std::string_view name, std::string_view unit) {
    Encoded<ValueTypeField> type;
    type.number(ValueTypeField::type, dictionary_.text(name));
    return type.number(ValueTypeField::unit, dictionary_.text(unit)).text;
  }

  void add_samples(Scope& scope, std::vector<Encoded<ProfileField>>& profiles) {
    for (const auto& [attributes, context] : scope.contexts) {
      std::map<std::pair<std::uint32_t, Value>, std::pair<StackId, const Row*>> sorted;
      for (const auto& [key, row] : context.rows)
        sorted[{ranks_[index_of(key.first)], key.second}] = {key.first, &row};
      for (const auto& [order, entry] : sorted) {
        const auto [stack, row] = entry;
        const Encoded<SampleField> identity =
            identity_of(stack, attributes, scope.counts ? Value::whole(1) : row->values[0]);
        for (std::size_t i = 0; i < profiles.size(); ++i) {
          std::vector<std::int64_t> values;
          for (std::size_t at = scope.columns[i].metric; at < row->values.size();
               at += profile_.metrics.size())
            values.push_back(scope.columns[i].whole_value(row->values[at], context_, "OTLP"));
          Encoded<SampleField> sample = identity;
          sample.packed(SampleField::values, values)
              .builder()
              .add_packed_fixed64(SampleField::timestamps, row->times.begin(), row->times.end());
          profiles[i].bytes(ProfileField::sample, sample.text);
        }
      }
    }
  }

  /// Returns a source whose start and duration cover a scope's recordings and timestamps.
  Source time_of(const Scope& scope) {
    Source whole;
    for (const Source* source : scope.sources) whole.span_time_of(*source);
    if (start_) whole.recorded_at = *start_;
    if (!scope.has_times) return whole;
    if (scope.earliest < least_date)
      context_.notes.warn(
          "the recording does not say when it was made, so its timestamps are in 1970, and a backend may "
          "drop them; the writer's option start gives the date");
    Source stamps{.name = "", .recorded_at = scope.earliest, .duration = scope.latest - scope.earliest + 1};
    if (whole.recorded_at == 0) return stamps;
    whole.span_time_of(stamps);
    return whole;
  }

  std::string encode_scope(Scope& scope) {
    std::vector<Encoded<ProfileField>> profiles;
    std::vector<std::string> order;
    for (const IntegerColumn& column : scope.columns) {
      profiles.emplace_back().bytes(ProfileField::sample_type, value_type(column.name, column.unit));
      order.push_back(std::to_string(column.metric - all_columns_[0].metric));
    }
    add_samples(scope, profiles);
    std::vector<std::string> comments;
    if (profile_.is_incomplete()) comments.emplace_back(incomplete_note);
    if (profile_.has_estimated_stacks()) comments.emplace_back(estimated_stacks_note);
    Encoded<ScopeField> about;
    about.bytes(ScopeField::name, own_scope)
        .bytes(ScopeField::version,
               fmt::format("{}, pipeline hash {}", program_version(), context_.pipeline_hash));
    for (const Attribute& attribute :
         {Attribute(default_type_key, std::vector{profile_.metrics[context_.metric].name}),
          Attribute(type_order_key, order), Attribute(comment_key, comments)}) {
      if (!attribute.second.empty()) about.bytes(ScopeField::attribute, key_value(attribute));
    }
    Encoded<ScopeProfilesField> message;
    message.bytes(ScopeProfilesField::scope, about.text);
    std::vector<Source> sources;
    for (const Source* source : scope.sources) sources.push_back(*source);
    const PeriodType period = period_type_of(context_, sources, all_columns_);
    const Source whole = time_of(scope);
    for (Encoded<ProfileField>& profile : profiles) {
      if (whole.recorded_at != 0) profile.builder().add_fixed64(ProfileField::time, whole.recorded_at);
      profile.number(ProfileField::duration, whole.duration);
      profile.bytes(ProfileField::period_type, value_type(period.name, period.unit))
          .number(ProfileField::period, period.period);
      message.bytes(ScopeProfilesField::profile, std::exchange(profile.text, {}));
    }
    return message.text;
  }

  WriterContext context_;
  const ProfileTables& profile_;
  DictionaryBuilder dictionary_;
  std::vector<IntegerColumn> all_columns_ = integer_columns(context_);
  std::optional<Time> start_ = read_clock_time(context_.options.text("start"));
  bool is_json_;

  /// A resource's scopes are by whether they lack the shown metric, their metrics, whether they have times,
  /// and their period.
  std::map<Attributes, std::map<std::tuple<bool, std::vector<std::size_t>, bool, Time>, Scope>> resources_;
  std::map<std::pair<ThreadId, LabelsId>, Context*> known_contexts_;
  std::vector<std::uint32_t> ranks_;
};

}  // namespace
}  // namespace stackpipe::otlp

stackpipe::WriterType stackpipe::otlp_writer() {
  return {
      .about =
          {.name = "otlp",
           .summary =
               "OpenTelemetry profiles, as protobuf or JSON, with all metrics, labels, times and mappings",
           .example = "otlp: out/cpu.otlp",
           .options = {{.name = "format",
                        .type = OptionType::choice,
                        .help = "By default it is json if the path ends in .json, and else protobuf.",
                        .choices = {"protobuf", "json"}},
                       {.name = "times",
                        .type = OptionType::flag,
                        .default_value = "true",
                        .help = "Keep each sample's time. If false, equal samples "
                                "are added up."},
                       {.name = "start",
                        .help = "When the recording began, for input that does not say.",
                        .accepts =
                            [](std::string_view text) {
                              return starts_with_date(text) && read_clock_time(text) > 0;
                            },
                        .form = "a date and time such as 2026-01-31T12:30:05Z",
                        .shapes_result = false}}},
      .endings = {".otlp", ".otlp.pb", ".otlp.json"},
      .needs =
          [](const Options& options) {
            return Needs{.order = options.flag("times") ? Order::global : Order::any,
                         .labels = WantedLabels::all(),
                         .metrics = true,
                         .addresses = Needs::Addresses::kept,
                         .lines = true};
          },
      .make = [](const WriterContext& context) { return std::make_unique<otlp::OtlpWriter>(context); },
      .advice_without_order = "set times: false"};
}
