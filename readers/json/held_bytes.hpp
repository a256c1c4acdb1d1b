#pragma once

#include <cstdint>

#include "core/limits.hpp"

namespace stackpipe {

/// Counts the bytes that a reader holds until a document ends, and throws a LimitError past `whole_mib`.
class HeldBytes {
 public:
  explicit HeldBytes(const Limits& limits) : limit_(limits.whole_mib) {}

  void add(std::uint64_t bytes) { limit_.check_bytes(bytes_ += bytes); }

 private:
  Limit limit_;
  std::uint64_t bytes_ = 0;
};

}  // namespace stackpipe
