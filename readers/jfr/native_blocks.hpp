#pragma once

#include <optional>
#include <tuple>

#include "core/component/batch.hpp"
#include "core/store/external_sort.hpp"

namespace stackpipe::jfr {

/// A malloc or a free.
struct NativeEvent {
  std::uint64_t address = 0;
  Record record{};
  bool is_free = false;
  NodeId stack = NodeId::root;
  std::uint64_t size = 0;
};

/// Finds the mallocs that no free follows. Each thread writes its events when its buffer is full, so a free
/// may precede its malloc in the file. The events are therefore sorted by address and time, on disk.
class NativeBlocks {
 public:
  using Event = NativeEvent;

  explicit NativeBlocks(const std::string& temp_dir) : events_(temp_dir, events_held) {}

  void add(const Event& event) { events_.add(event); }

  /// Calls `visit(event, is_leaked)` for each malloc. A second malloc at an address implies a free.
  template <typename Visit>
  void for_each_malloc(Visit visit) {
    std::optional<Event> open;
    events_.replay([&](const Event& event) {
      if (open) visit(*open, open->address != event.address);
      open = event.is_free ? std::nullopt : std::optional(event);
    });
    if (open) visit(*open, true);
  }

 private:
  struct Codec {
    using Item = Event;

    static std::tuple<std::uint64_t, Time, std::uint64_t> sort_key(const Event& event) {
      return {event.address, event.record.time, event.record.line};
    }

    void encode(const Event& event, Encoder& out) {
      out.put_change(address, event.address);
      out.put_change(time, static_cast<std::uint64_t>(event.record.time));
      out.put_number(event.record.line);
      out.put_signed(event.record.period);
      for (const std::uint32_t id :
           {index_of(event.record.thread), index_of(event.record.labels), index_of(event.stack)})
        out.put_number(id);
      out.put_number(event.is_free ? 1 : 0);
      out.put_number(event.size);
    }

    void decode(Decoder& in, Event& event) {
      event.address = in.change(address);
      event.record.time = static_cast<Time>(in.change(time));
      event.record.line = in.number();
      event.record.period = in.signed_number();
      event.record.thread = id_at<ThreadId>(in.number());
      event.record.labels = id_at<LabelsId>(in.number());
      event.stack = id_at<NodeId>(in.number());
      event.is_free = in.number() != 0;
      event.size = in.number();
    }

    std::uint64_t address = 0;
    std::uint64_t time = 0;
  };

  static constexpr std::size_t events_held = 1 << 16;

  ExternalSort<Codec> events_;
};

}  // namespace stackpipe::jfr
