#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "core/model/source.hpp"
#include "core/model/symbols.hpp"

namespace stackpipe {

/// The words for the values of an enum, in their order, wherever a format spells them out.
template <typename Enum>
inline constexpr std::array<std::string_view, 3> words_for{};

template <>
inline constexpr std::array<std::string_view, 3> words_for<Timing>{"none", "sequence", "clock"};
template <>
inline constexpr std::array<std::string_view, 3> words_for<Counting>{"samples", "records", "unknown"};
template <>
inline constexpr std::array<std::string_view, 3> words_for<PeriodOrigin>{"unknown", "estimated", "stated"};
template <>
inline constexpr std::array<std::string_view, 3> words_for<CodeKind>{"native", "kernel", "jit"};

template <typename Enum>
constexpr std::string_view word_for(Enum value) {
  return words_for<Enum>[static_cast<std::size_t>(value)];
}

template <typename Enum>
std::optional<Enum> from_word(std::string_view word) {
  const auto* const found = std::find(words_for<Enum>.begin(), words_for<Enum>.end(), word);
  if (found == words_for<Enum>.end()) return std::nullopt;
  return static_cast<Enum>(found - words_for<Enum>.begin());
}

}  // namespace stackpipe
