#pragma once

#include <fmt/core.h>

#include <optional>

#include "core/text/hash.hpp"

namespace stackpipe {

/// A stored file ends in a seal, which is a checksum of all the bytes before it.
inline constexpr std::size_t seal_size = 16;

inline std::string seal_of(std::string_view bytes) { return fmt::format("{:016x}", hash_text(bytes)); }

/// Returns the bytes between the prefix `start` and the seal, or nullopt if the checksum does not match.
inline std::optional<std::string_view> unsealed(std::string_view bytes, std::string_view start) {
  if (bytes.size() < start.size() + seal_size) return std::nullopt;
  const std::string_view sealed = bytes.substr(0, bytes.size() - seal_size);
  return bytes.ends_with(seal_of(sealed)) ? std::optional(sealed.substr(start.size())) : std::nullopt;
}

}  // namespace stackpipe
