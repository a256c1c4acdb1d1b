#include "readers/jfr/survey.hpp"

#include <utility>

#include "core/text/strings.hpp"
#include "core/text/units.hpp"
#include "readers/jfr/object.hpp"
#include "readers/jfr/weights.hpp"
#include "readers/shared/clock_time.hpp"

namespace stackpipe::jfr {
namespace {

/// Collects every value that each setting has had during the recording.
class Settings {
 public:
  void take(const Object& event, const Chunk& chunk) {
    const Type* const about = chunk.metadata()->find(event.number("id"));
    if (about == nullptr || (about->name != usual_event && about->name != "jdk.ActiveRecording")) return;
    const std::string name = event.text("name");
    const std::string value = event.text("value");
    values_[name].insert(value);
    const Time period = name == "period" ? parse_duration(replaced(value, " ", "")).value_or(0) : 0;
    // A chunk's first settings are written a little after they took effect.
    const Time time =
        periods_.contains(chunk.start_time()) ? chunk.time_of(event.number("startTime")) : chunk.start_time();
    if (period > 0) periods_[time] = period;
  }

  void settle_periods(Survey& survey) {
    const std::string event = only_value("event");
    // An interval of 0 stands for async-profiler's default.
    const auto interval = [&](const char* name, Time usual) -> Time {
      const auto given = parse_integer<Time>(only_value(name));
      return !given || *given < 0 ? 0 : *given == 0 ? usual : *given;
    };
    constexpr Time usual_cpu_interval = 10'000'000;
    constexpr Time usual_wall_interval = 50'000'000;
    survey.wall_period = interval(values_.contains("wall") ? "wall" : "interval", usual_wall_interval);
    const bool has_wall_samples = survey.types.contains("profiler.WallClockSample");
    survey.execution_is_wall_time =
        !has_wall_samples && (event == "wall" || (event.empty() && values_.contains("wall")));
    const bool is_cpu_time = event == "cpu" || event == "cpu-clock" || event == "itimer" || event == "ctimer";
    survey.execution_is_mixed =
        !has_wall_samples && !survey.execution_is_wall_time && values_.contains("wall");
    survey.execution_period = survey.execution_is_wall_time ? survey.wall_period
                              : is_cpu_time                 ? interval("interval", usual_cpu_interval)
                              : periods_.empty()            ? 0
                                                            : periods_.begin()->second;
    if (std::ranges::any_of(periods_,
                            [&](const auto& entry) { return entry.second != periods_.begin()->second; }))
      survey.changing_periods = periods_;
  }

 private:
  [[nodiscard]] std::string only_value(const std::string& name) const {
    const auto found = values_.find(name);
    return found != values_.end() && found->second.size() == 1 ? *found->second.begin() : "";
  }

  std::map<std::string, std::set<std::string>> values_;
  std::map<Time, Time> periods_;
};

void note_java_threads(const Chunk& chunk, Survey& survey) {
  const Type* const type = chunk.metadata()->find("java.lang.Thread");
  if (type == nullptr) return;
  for (const std::uint64_t key : chunk.keys_of(type->id)) {
    if (const std::optional<Object> thread = Object::constant(chunk, nullptr, *type, key))
      survey.java_thread_ids.insert(static_cast<std::int64_t>(thread->number("javaThreadId")));
  }
}

void survey_chunk(const Chunk& chunk, const Chunk* previous, Settings& settings, Survey& survey) {
  struct Seen {
    const Type* type = nullptr;
    Survey::EventType* entry = nullptr;
    std::map<std::uint64_t, Time> last_times{};
    std::set<std::uint64_t> states{};
  };
  if (previous == nullptr) survey.origin.date = date_of(chunk.start_time());
  std::unordered_map<std::uint64_t, Seen> seen;
  chunk.for_each_event([&](const Chunk::Event& event) {
    Seen& known = seen[event.type_id];
    if (known.type == nullptr) known.type = chunk.metadata()->find(event.type_id);
    // Type ids 0 and 1 are the metadata and constants events.
    if (event.type_id < 2 || (known.type == nullptr && chunk.is_cut())) return;
    if (known.type == nullptr) {
      ++survey.undeclared_events;
      return;
    }
    if (known.entry == nullptr) {
      known.entry = &survey.types[known.type->name];
      known.entry->has_duration = known.type->field("duration") != nullptr;
    }
    const Object fields(chunk, previous, *known.type, event.fields);
    if (known.type->name == "jdk.ActiveSetting") settings.take(fields, chunk);
    if (known.type->name == "jdk.CPUTimeSamplesLost") survey.lost_samples += fields.number("lostSamples");
    if (known.type->name == "jdk.JVMInformation") {
      const std::string arguments = fields.text("javaArguments");
      survey.origin.program = base_name(std::string_view(arguments).substr(0, arguments.find(' ')));
    }
    if (known.type->name == "jdk.DataLoss") survey.lost_bytes += fields.number("amount");
    if (!survey.has_default_state && known.type->name == usual_event &&
        known.states.insert(fields.number("state")).second) {
      const std::optional<Object> state = fields.object("state");
      survey.has_default_state = state && state->text() == cpu_sample_state;
    }
    constexpr std::uint64_t enough = 2000;
    if (++known.entry->count > enough) return;
    known.entry->has_stacks = known.entry->has_stacks || fields.number("stackTrace") != 0;
    const Time time = chunk.time_of(fields.number("startTime"));
    const std::uint64_t thread =
        fields.number(known.type->field("sampledThread") != nullptr ? "sampledThread" : "eventThread");
    const Time before = std::exchange(known.last_times.try_emplace(thread, time).first->second, time);
    if (time > before) known.entry->gaps.push_back(time - before);
  });
}

}  // namespace

Time median_of(std::vector<Time> gaps) {
  std::ranges::sort(gaps);
  return gaps.empty() ? 0 : gaps[gaps.size() / 2];
}

Survey survey_recording(const File& file, const Limits& limits) {
  Survey survey;
  Settings settings;
  survey.cut_at = for_each_chunk(file, limits.whole_mib, [&](const Chunk& chunk, const Chunk* previous) {
    survey_chunk(chunk, previous, settings, survey);
    note_java_threads(chunk, survey);
  });
  settings.settle_periods(survey);
  return survey;
}

}  // namespace stackpipe::jfr
