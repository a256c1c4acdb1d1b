// The events of an evented profile, as they are queued until the document has been read.
#pragma once

#include <cstdint>
#include <utility>

#include "core/io/binary.hpp"
#include "core/model/ids.hpp"
#include "core/model/value.hpp"

namespace stackpipe::speedscope {

enum class FrameIndex : std::uint32_t {};

struct Event {
  Int128 at;  ///< In billionths of the profile's unit.
  std::uint64_t line;
  FrameIndex frame;
  char type;  ///< 'O' or 'C', or 0 for a malformed event.
  /// The count and weight of the samples before the event, in stackpipe's own files. Neither is negative.
  Value samples;
  Value weight;

  [[nodiscard]] bool has_amounts() const { return !samples.is_zero() || !weight.is_zero(); }
};

/// Encodes or decodes a sequence of events as deltas, in about five bytes each.
class EventCodec {
 public:
  void encode(const Event& event, Encoder& out) {
    out.put_number(static_cast<unsigned char>(event.type));
    out.put_number(index_of(event.frame));
    out.put_change(line_, event.line);
    // The unsigned difference wraps around, so an event that goes back in time can be encoded too.
    const auto at = static_cast<Uint128>(event.at);
    out.put_wide(at - std::exchange(at_, at));
    out.put_number(event.has_amounts() ? 1 : 0);
    if (!event.has_amounts()) return;
    for (const Value amount : {event.samples, event.weight})
      out.put_wide(static_cast<Uint128>(amount.billionths()));
  }

  [[gnu::always_inline]] Event decode(Decoder& in) {
    Event event{};
    event.type = static_cast<char>(in.number());
    event.frame = id_at<FrameIndex>(in.number());
    event.line = in.change(line_);
    event.at = static_cast<Int128>(at_ += in.wide());
    if (in.number() == 0) return event;
    event.samples = Value::from_billionths(static_cast<Int128>(in.wide()));
    event.weight = Value::from_billionths(static_cast<Int128>(in.wide()));
    return event;
  }

 private:
  Uint128 at_ = 0;
  std::uint64_t line_ = 0;
};

}  // namespace stackpipe::speedscope
