#pragma once

#include <algorithm>

#include "core/model/value.hpp"

namespace stackpipe {

/// `value` × `part` / `whole`, without overflow.
inline Value portion(Value value, Int128 part, Int128 whole) {
  return Value::from_billionths(value.billionths() / whole * part +
                                value.billionths() % whole * part / whole);
}

/// Returns where a record of `length` is cut by a time that is `offset` after its start. A call or a wait
/// (`is_stretch`) is cut exactly there, and a run of `count` samples at the next sample boundary.
inline Int128 cut_position(Int128 offset, Int128 length, bool is_stretch, Value count) {
  const Int128 step =
      is_stretch || count.is_zero() ? 1 : std::max<Int128>(1, length * billion / count.billionths());
  return std::min(length, (std::max<Int128>(0, offset) + step - 1) / step * step);
}

}  // namespace stackpipe
