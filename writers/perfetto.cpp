#include <fmt/core.h>

#include <protozero/pbf_builder.hpp>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "writers/builtin.hpp"
#include "writers/shared/function_names.hpp"
#include "writers/shared/timeline.hpp"
#include "writers/shared/tracks.hpp"

namespace stackpipe {
namespace {

// The field numbers of Perfetto's trace.proto.
enum class Trace : std::uint32_t { packet = 1 };
enum class Packet : std::uint32_t {
  timestamp = 8,
  sequence_id = 10,
  track_event,
  interned_data,
  sequence_flags,
  track_descriptor = 60
};
enum class TrackEvent : std::uint32_t { annotation = 4, type = 9, name_iid, track_uuid };
enum class Annotation : std::uint32_t { bool_value = 2, name = 10 };
enum class InternedData : std::uint32_t { event_names = 2 };
enum class EventName : std::uint32_t { iid = 1, name };
enum class TrackDescriptor : std::uint32_t { uuid = 1, process = 3, thread };
enum class Process : std::uint32_t { pid = 1, name = 6 };
enum class Thread : std::uint32_t { pid = 1, tid, name = 5 };
enum EventType { slice_begin = 1, slice_end };
enum SequenceFlags { state_cleared = 1, needs_state };

/// Perfetto ignores the begin of a slice that is nested deeper, and takes its end for that of an ancestor.
/// Later versions allow 512.
constexpr std::size_t most_levels = 255;

template <typename Fields>
using Builder = protozero::pbf_builder<Fields>;

class PerfettoWriter final : public Writer, private SpanSink {
 public:
  explicit PerfettoWriter(const WriterContext& context)
      : profile_(context.profile),
        out_(context.out),
        notes_(context.notes),
        tracks_(profile_),
        timeline_(profile_, context.metric, *this, context.notes),
        origin_(std::min<Time>(0, profile_.earliest())) {
    refuse_terminal(context);
    if (origin_ < 0)
      context.notes.remark(fmt::format("the trace is moved {} later, as Perfetto has no times below 0",
                                       format_duration(-static_cast<double>(origin_))));
    write_packet([](Builder<Packet>& packet) { packet.add_uint32(Packet::sequence_flags, state_cleared); });
  }

  void write(const Sample& sample) override { timeline_.add(sample); }

  /// Names are written last, because a track takes the last name of its thread.
  void finish() override {
    timeline_.finish();
    if (too_deep_ > 0) {
      notes_.warn(
          fmt::format("Perfetto shows {} levels of calls, so the trace leaves out {} below those; their time "
                      "goes to their callers",
                      most_levels, count_of(too_deep_, "span")));
    }
    for (std::size_t track = 0; track < tracks_.all().size(); ++track)
      describe_thread(track, tracks_.thread_name(tracks_.all()[track]));
    std::uint64_t uuid = tracks_.all().size();
    for (const Tracks::Track& track : tracks_.main_tracks()) {
      write_packet([&](Builder<Packet>& packet) {
        Builder<TrackDescriptor> descriptor(packet, Packet::track_descriptor);
        descriptor.add_uint64(TrackDescriptor::uuid, ++uuid);
        Builder<Process> process(descriptor, TrackDescriptor::process);
        process.add_int64(Process::pid, track.pid);
        process.add_string(Process::name, printable(tracks_.process_name(track)));
      });
    }
  }

 private:
  template <typename Fill>
  void write_packet(Fill fill) {
    buffer_.clear();
    {
      Builder<Trace> trace(buffer_);
      Builder<Packet> packet(trace, Trace::packet);
      packet.add_uint32(Packet::sequence_id, 1);
      fill(packet);
    }
    out_ << buffer_;
  }

  void describe_thread(std::size_t track, const std::string& name) {
    write_packet([&](Builder<Packet>& packet) {
      Builder<TrackDescriptor> descriptor(packet, Packet::track_descriptor);
      descriptor.add_uint64(TrackDescriptor::uuid, track + 1);
      Builder<Thread> thread(descriptor, TrackDescriptor::thread);
      thread.add_int64(Thread::pid, tracks_.all()[track].pid);
      thread.add_int64(Thread::tid, tracks_.all()[track].tid);
      if (!name.empty()) thread.add_string(Thread::name, printable(name));
    });
  }

  void open_track(std::size_t track, ThreadId thread) override {
    tracks_.add(thread);
    describe_thread(track, "");
  }

  void close_track(std::size_t track, ThreadId thread) override { tracks_.rename(track, thread); }

  void begin(std::size_t track, FrameId frame, std::size_t depth, Time time) override {
    if (depth >= most_levels) return void(++too_deep_);
    const FrameText text = profile_.symbols.frame(frame);
    const std::size_t known = names_.size();
    const std::uint64_t iid = index_of(names_.of(frame)) + 1;
    write_packet([&](Builder<Packet>& packet) {
      packet.add_uint64(Packet::timestamp, since_origin(time));
      packet.add_uint32(Packet::sequence_flags, needs_state);
      if (iid > known) {
        Builder<InternedData> interned(packet, Packet::interned_data);
        Builder<EventName> name(interned, InternedData::event_names);
        name.add_uint64(EventName::iid, iid);
        name.add_string(EventName::name, printable(text.name));
      }
      Builder<TrackEvent> event(packet, Packet::track_event);
      event.add_enum(TrackEvent::type, slice_begin);
      event.add_uint64(TrackEvent::track_uuid, track + 1);
      event.add_uint64(TrackEvent::name_iid, iid);
      if (!text.unfinished) return;
      Builder<Annotation> annotation(event, TrackEvent::annotation);
      annotation.add_string(Annotation::name, "unfinished");
      annotation.add_bool(Annotation::bool_value, true);
    });
  }

  void end(std::size_t track, FrameId /*frame*/, std::size_t depth, Time /*start*/, Time time) override {
    if (depth >= most_levels) return;
    write_packet([&](Builder<Packet>& packet) {
      packet.add_uint64(Packet::timestamp, since_origin(time));
      Builder<TrackEvent> event(packet, Packet::track_event);
      event.add_enum(TrackEvent::type, slice_end);
      event.add_uint64(TrackEvent::track_uuid, track + 1);
    });
  }

  [[nodiscard]] std::uint64_t since_origin(Time time) const {
    return static_cast<std::uint64_t>(Int128{time} - origin_);
  }

  const ProfileTables& profile_;
  Output& out_;
  Notes& notes_;
  Tracks tracks_;
  Timeline timeline_;
  Time origin_;
  FunctionNames names_{profile_.symbols, Granularity::name};
  std::uint64_t too_deep_ = 0;
  std::string buffer_;
};

}  // namespace

WriterType perfetto_writer() {
  return {.about = {.name = "perfetto",
                    .summary =
                        "A timeline in Perfetto's own format, exact to the nanosecond and smaller than JSON",
                    .example = "perfetto: out/app.pftrace"},
          .endings = {".pftrace", ".perfetto-trace"},
          .needs = always({.order = Order::per_thread, .time = Needs::Time::shown}),
          .make = [](const WriterContext& context) { return std::make_unique<PerfettoWriter>(context); }};
}

}  // namespace stackpipe
