#include <fmt/core.h>

#include "readers/jfr/chunk_names.hpp"
#include "readers/jfr/event_plan.hpp"
#include "readers/jfr/forms.hpp"
#include "readers/jfr/native_blocks.hpp"
#include "readers/shared/counters.hpp"

namespace stackpipe::jfr {
namespace {

/// The fields of an event that a profile uses.
struct EventFields {
  ChunkNames::Reference thread, stack, state, object_class;
  std::uint64_t start = 0;
  std::uint64_t weight = 0;
  std::uint64_t address = 0;
};

/// Locates the EventFields in the events of one type.
class EventLayout {
 public:
  EventLayout(const Type& type, const EventPlan::Use& use) : use(use), type_(type) {
    thread_ = type.field("sampledThread");
    if (thread_ == nullptr) thread_ = type.field("eventThread");
    for (const char* name : {"objectClass", "monitorClass", "parkedClass"}) {
      if (object_class_ == nullptr) object_class_ = type.field(name);
    }
  }

  [[nodiscard]] EventFields read(Cursor in) const {
    if (use.weight && weight_ == nullptr) in.fail(fmt::format("lacks its field {}", use.weight->field));
    if ((use.is_malloc || use.is_free) && address_ == nullptr) in.fail("lacks its field address");
    EventFields fields;
    for (const Field& field : type_.fields) {
      const std::uint64_t value = read_number(in, field);
      const ChunkNames::Reference reference{field.is_constant ? field.type : nullptr, value};
      if (&field == start_) fields.start = value;
      if (&field == weight_) fields.weight = value;
      if (&field == address_) fields.address = value;
      if (&field == thread_) fields.thread = reference;
      if (&field == stack_) fields.stack = reference;
      if (&field == state_) fields.state = reference;
      if (&field == object_class_) fields.object_class = reference;
    }
    return fields;
  }

  const EventPlan::Use& use;

 private:
  const Type& type_;
  const Field* start_ = type_.field("startTime");
  const Field* stack_ = type_.field("stackTrace");
  const Field* state_ = type_.field("state");
  const Field* address_ = type_.field("address");
  const Field* weight_ = use.weight ? type_.field(use.weight->field) : nullptr;
  const Field* thread_ = nullptr;
  const Field* object_class_ = nullptr;
};

class RecordingReader final : public RandomAccessReader {
 public:
  explicit RecordingReader(const OpenRequest& request)
      : file_(request.seekable()),
        limits_(request.limits),
        symbols_(request.symbols),
        survey_(survey_recording(file_, limits_)),
        plan_(plan_events(survey_, request)),
        values_(plan_.contents.metrics.size()) {
    if (plan_.leaked_metric) blocks_.emplace(request.temp_dir);
  }

  [[nodiscard]] const Contents& contents() const { return plan_.contents; }

  void read(Batch& out, unsigned /*jobs*/) override {
    for_each_chunk(file_, limits_.whole_mib,
                   [&](const Chunk& chunk, const Chunk* previous) { read_chunk(chunk, previous, out); });
    if (blocks_) add_mallocs(out);
    if (survey_.cut_at && !has_stacks_)
      throw CorruptInput(*survey_.cut_at, "the recording is cut off before the stacks of its events");
    if (survey_.cut_at) out.cut_off(*survey_.cut_at, "");
    if (survey_.undeclared_events > 0)
      out.tally({counter("jfr.undeclared_event")}, survey_.undeclared_events);
    if (survey_.lost_samples > 0) out.tally({counter("jfr.lost_samples")}, survey_.lost_samples);
    if (survey_.lost_bytes > 0) out.tally({counter("jfr.lost_bytes")}, survey_.lost_bytes);
    // These are samples of threads in native code, which may be running or waiting.
    const auto native = survey_.types.find("jdk.NativeMethodSample");
    if (native != survey_.types.end() && plan_.uses.contains(usual_event))
      out.tally({counter("jfr.other_event"), native->first}, native->second.count);
  }

 private:
  void read_chunk(const Chunk& chunk, const Chunk* previous, Batch& out) {
    std::map<std::uint64_t, EventLayout> layouts;
    for (const auto& [name, use] : plan_.uses) {
      if (const Type* const type = chunk.metadata()->find(name)) layouts.try_emplace(type->id, *type, use);
    }
    ChunkNames names(chunk, previous, survey_, symbols_, *tree_);
    const EventPlan::Use* const mixed =
        plan_.wall_among_execution ? &plan_.uses.find(usual_event)->second : nullptr;
    chunk.for_each_event([&](const Chunk::Event& event) {
      const auto layout = layouts.find(event.type_id);
      if (layout == layouts.end()) return;
      const EventFields fields = layout->second.read(event.fields);
      const bool is_wall_time =
          &layout->second.use == mixed && !names.is_state(fields.state, cpu_sample_state);
      add_event(fields, is_wall_time ? *plan_.wall_among_execution : layout->second.use, event.offset, chunk,
                names, out);
    });
  }

  void add_mallocs(Batch& out) {
    const std::size_t allocated = plan_.uses.find(malloc_event)->second.metric;
    std::ranges::fill(values_, Value{});
    values_[0] = Value::whole(1);
    blocks_->for_each_malloc([&](const NativeEvent& event, bool is_leaked) {
      values_[allocated] = Value::whole(event.size);
      values_[*plan_.leaked_metric] = Value::whole(is_leaked ? event.size : 0);
      out.add(event.record, tree_, event.stack, values_);
    });
  }

  [[nodiscard]] Time period_at(Time time) const {
    const auto later = survey_.changing_periods.upper_bound(time);
    return (later == survey_.changing_periods.begin() ? later : std::prev(later))->second;
  }

  void add_event(const EventFields& event, const EventPlan::Use& use, std::uint64_t offset,
                 const Chunk& chunk, ChunkNames& names, Batch& out) {
    out.count_lines(1);
    if (use.is_free)
      return blocks_->add({event.address, {.line = offset, .time = chunk.time_of(event.start)}, true});
    const std::optional<NodeId> stack = names.stack(event.stack);
    if (!stack) return out.tally({counter("jfr.missing_stack")});
    has_stacks_ = has_stacks_ || *stack != NodeId::root;
    if (event.weight > INT64_MAX) return out.skip(offset, "an event weighs less than nothing", "");
    Record record{
        .line = offset,
        .time = chunk.time_of(event.start),
        .period = plan_.contents.sources[use.source].event.period,
        .thread = names.thread(event.thread, use.source),
        .labels = names.labels(event.state, use.weight ? use.weight->state : "", event.object_class)};
    if (use.is_malloc) return blocks_->add({event.address, record, false, *stack, event.weight});
    const Weight::Kind kind = use.weight ? use.weight->kind : Weight::Kind::count;
    const std::uint64_t count = use.weight && kind == Weight::Kind::count ? event.weight : 1;
    Uint128 amount = event.weight;
    if (kind == Weight::Kind::count) {
      amount = Uint128{count} * static_cast<std::uint64_t>(use.has_changing_period ? period_at(record.time)
                                                                                   : use.time_of_sample);
    } else if (kind != Weight::Kind::bytes) {
      const Time duration = chunk.duration_of(event.weight);
      amount = static_cast<std::uint64_t>(duration);
      record.period = std::max<Time>(duration, 1);
      record.is_wait = kind == Weight::Kind::duration;
    }
    std::ranges::fill(values_, Value{});
    values_[use.metric] = Value::whole(static_cast<std::uint64_t>(std::min<Uint128>(amount, UINT64_MAX)));
    values_[0] = Value::whole(count);
    out.add(record, tree_, *stack, values_);
  }

  const File& file_;
  Limits limits_;
  Symbols& symbols_;
  Survey survey_;
  EventPlan plan_;
  std::shared_ptr<CallTree> tree_ = std::make_shared<CallTree>(limits_.stacks);
  std::vector<Value> values_;
  std::optional<NativeBlocks> blocks_;
  bool has_stacks_ = false;
};

}  // namespace

OpenedInput open_recording(const OpenRequest& request) {
  auto reader = std::make_unique<RecordingReader>(request);
  return {reader->contents(), std::move(reader)};
}

}  // namespace stackpipe::jfr
