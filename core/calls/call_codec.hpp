// Encodes call events and calls, so that they can be spilled to disk while they are sorted.
#pragma once

#include <tuple>

#include "core/component/batch.hpp"
#include "core/io/binary.hpp"

namespace stackpipe {

struct NumberedEvent : CallEvent {
  std::uint64_t number = 0;  ///< Orders the events of one instant.
};

class CallEventCodec {
 public:
  using Item = NumberedEvent;

  static std::tuple<Time, std::uint64_t> sort_key(const Item& event) { return {event.time, event.number}; }

  void encode(const Item& event, Encoder& out) {
    out.put_change(time_, static_cast<std::uint64_t>(event.time));
    out.put_change(number_, event.number);
    out.put_change(line_, event.line);
    out.put_number(index_of(event.kind));
    out.put_number(index_of(event.thread));
    out.put_number(event.frame ? std::uint64_t{index_of(*event.frame)} + 1 : 0);
    out.put_signed(event.length);
  }

  void decode(Decoder& in, Item& event) {
    event.time = static_cast<Time>(in.change(time_));
    event.number = in.change(number_);
    event.line = in.change(line_);
    event.kind = id_at<CallEvent::Kind>(in.number());
    event.thread = id_at<ThreadId>(in.number());
    const std::uint64_t frame = in.number();
    event.frame = frame == 0 ? std::nullopt : std::optional(id_at<FrameId>(frame - 1));
    event.length = in.signed_number();
  }

 private:
  std::uint64_t time_ = 0;
  std::uint64_t number_ = 0;
  std::uint64_t line_ = 0;
};

/// A begin that has been paired with its end.
struct Call {
  Time start = 0;
  std::uint64_t length = 0;
  std::uint64_t number = 0;  ///< The index of the call's begin among all begins.
  std::uint64_t line = 0;
  ThreadId thread{};
  FrameId frame{};
  std::uint32_t callers = 0;
  /// Among calls that start together, a higher rank comes first. With `nests_by_length` it is the length.
  std::uint64_t rank = 0;
  /// The caller's `number`. It is set only for a zero-length call, whose times do not show its caller.
  std::optional<std::uint64_t> caller{};

  /// Saturates at the largest Time.
  [[nodiscard]] Time end() const {
    return static_cast<Time>(std::min<Int128>(Int128{start} + length, INT64_MAX));
  }
};

class CallCodec {
 public:
  using Item = Call;

  /// Callers come before their callees.
  static std::tuple<Time, std::uint64_t, std::uint64_t> sort_key(const Call& call) {
    return {call.start, ~call.rank, call.number};
  }

  [[gnu::flatten]] void encode(const Call& call, Encoder& out) {
    out.put_change(start_, static_cast<std::uint64_t>(call.start));
    out.put_number(call.length);
    out.put_change(number_, call.number);
    out.put_change(line_, call.line);
    for (const std::uint32_t number : {index_of(call.thread), index_of(call.frame), call.callers})
      out.put_number(number);
    out.put_number(call.rank);
    out.put_number(call.caller ? *call.caller + 1 : 0);
  }

  [[gnu::flatten]] void decode(Decoder& in, Call& call) {
    call.start = static_cast<Time>(in.change(start_));
    call.length = in.number();
    call.number = in.change(number_);
    call.line = in.change(line_);
    call.thread = id_at<ThreadId>(in.number());
    call.frame = id_at<FrameId>(in.number());
    call.callers = static_cast<std::uint32_t>(in.number());
    call.rank = in.number();
    const std::uint64_t caller = in.number();
    caller == 0 ? call.caller.reset() : void(call.caller = caller - 1);
  }

 private:
  std::uint64_t start_ = 0;
  std::uint64_t number_ = 0;
  std::uint64_t line_ = 0;
};

}  // namespace stackpipe
