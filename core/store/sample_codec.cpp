#include "core/store/sample_codec.hpp"

namespace stackpipe {
namespace {

/// Most values are whole and small, and the lowest bit marks those that are not.
void put_value(Encoder& out, Value value) {
  const auto billionths = static_cast<Uint128>(value.billionths());
  const auto low = static_cast<std::uint64_t>(billionths);
  if (low == billionths && low % billion == 0) {
    out.put_number(low / billion << 1);
  } else {
    out.put_wide(billionths << 1 | 1);
  }
}

Value get_value(Decoder& in) {
  const Uint128 marked = in.wide();
  return (marked & 1) == 0 ? Value::whole(static_cast<std::uint64_t>(marked >> 1))
                           : Value::from_billionths(static_cast<Int128>(marked >> 1));
}

}  // namespace

[[gnu::flatten]] void SampleCodec::encode(const Sample& sample, Encoder& out) {
  out.put_change(time_, static_cast<std::uint64_t>(sample.time));
  out.put_change(period_, static_cast<std::uint64_t>(sample.period));
  out.put_change(ordinal_, sample.ordinal);
  out.put_number(index_of(sample.stack));
  out.put_number(index_of(sample.thread));
  out.put_number(std::uint64_t{index_of(sample.labels)} << 2 | (sample.is_call_log ? 2U : 0U) |
                 (sample.is_gap ? 1U : 0U));
  // A sample has at least one value, so a count of 0 marks the fields that version 2 added.
  if (sample.is_wait || !sample.squares.is_zero()) {
    out.put_number(0);
    out.put_number(sample.is_wait ? 1 : 0);
    out.put_wide(sample.squares.encode());
  }
  out.put_number(sample.values.size());
  for (const Value value : sample.values) put_value(out, value);
}

void SampleCodec::decode(Decoder& in, Sample& sample) {
  sample.time = static_cast<Time>(in.change(time_));
  sample.period = static_cast<Time>(in.change(period_));
  sample.ordinal = in.change(ordinal_);
  sample.stack = id_at<StackId>(in.number());
  sample.thread = id_at<ThreadId>(in.number());
  const std::uint64_t labels_and_flags = in.number();
  sample.labels = id_at<LabelsId>(labels_and_flags >> 2);
  sample.is_call_log = (labels_and_flags & 2) != 0;
  sample.is_gap = (labels_and_flags & 1) != 0;
  const std::size_t count = in.count();
  sample.is_wait = count == 0 && in.number_below(2) != 0;
  sample.squares = count == 0 ? Squares::decode(in.wide()) : Squares{};
  if (const std::size_t size = count == 0 ? in.count() : count; size != sample.values.size())
    sample.values.resize(size);
  for (Value& value : sample.values) value = get_value(in);
}

}  // namespace stackpipe
