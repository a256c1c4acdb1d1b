#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace stackpipe {

inline std::uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

template <typename Item>
std::string_view bytes_of(std::span<const Item> items) {
  static_assert(std::has_unique_object_representations_v<Item>, "padding would be hashed");
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

/// For hash tables whose keys are texts, or structs without padding.
struct Hash {
  std::size_t operator()(std::string_view text) const { return hash_text(text); }

  template <typename Key>
  std::enable_if_t<!std::is_convertible_v<Key, std::string_view>, std::size_t> operator()(
      const Key& key) const {
    return hash_text(bytes_of(std::span(&key, 1)));
  }
};

}  // namespace stackpipe
