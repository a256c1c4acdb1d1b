#pragma once

#include <tuple>

#include "core/io/binary.hpp"
#include "core/model/sample.hpp"

namespace stackpipe {

/// Writes or reads samples one after another, each in some ten bytes, as a change from the one before.
/// A resumed run appends to a checkpoint's spool, so what version 1 wrote must always decode as it is.
class SampleCodec {
 public:
  using Item = Sample;

  void encode(const Sample& sample, Encoder& out);
  void decode(Decoder& in, Sample& sample);

  static std::tuple<Time, std::uint64_t, Time> sort_key(const Sample& sample) {
    return {sample.time, sample.ordinal, sample.period};
  }

 private:
  std::uint64_t time_ = 0;
  std::uint64_t period_ = 0;
  std::uint64_t ordinal_ = 0;
};

}  // namespace stackpipe
