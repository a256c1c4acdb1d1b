#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "core/model/source.hpp"
#include "core/model/symbols.hpp"
#include "core/text/escape.hpp"
#include "core/text/strings.hpp"
#include "core/text/units.hpp"
#include "readers/json/parser.hpp"

namespace stackpipe::samples {

/// Thrown for a record that is valid JSON but does not fit the format.
class BadField : public std::runtime_error {
 public:
  BadField(const JsonValue& field, std::string_view expectation)
      : std::runtime_error((field.key.empty() ? "an item" : in_quotes(field.key)) + " must be " +
                           std::string(expectation)) {}
  using std::runtime_error::runtime_error;
};

inline const JsonValue& expect(const JsonValue& field, JsonValue::Kind kind, std::string_view expectation) {
  if (field.kind != kind) throw BadField(field, expectation);
  return field;
}

inline std::string text_of(const JsonValue& field) {
  return restore_bytes(expect(field, JsonValue::Kind::string, "a text").text);
}

/// Quoted numbers are accepted too: JSON writers quote them to keep all 64 bits.
inline Decimal amount_of(const JsonValue& field) {
  const auto number = parse_decimal(field.text);
  if (!number || number->billionths < 0) throw BadField(field, "a number from 0 up");
  return *number;
}

template <typename Integer>
Integer integer_of(const JsonValue& field) {
  const auto number = parse_whole<Integer>(field.text);
  if (!number) throw BadField(field, "a whole number");
  return *number;
}

inline bool is_true(const JsonValue& object, std::string_view key) {
  const JsonValue* const field = object.find(key);
  return field != nullptr && field->text == "true";
}

inline std::string optional_text(const JsonValue& object, std::string_view key) {
  const JsonValue* const field = object.find(key);
  return field != nullptr ? text_of(*field) : "";
}

template <typename Integer>
Integer optional_integer(const JsonValue& object, std::string_view key, Integer otherwise = 0) {
  const JsonValue* const field = object.find(key);
  return field != nullptr ? integer_of<Integer>(*field) : otherwise;
}

inline Time time_of(const JsonValue& field, std::int64_t unit) {
  const auto number = parse_decimal(field.text);
  if (!number) throw BadField(field, "a number");
  const auto time = scale_to_whole(*number, unit);
  if (!time) throw BadField(field, "within 292 years of 0; is the reader's time_unit right?");
  return *time;
}

inline Time duration_of(const JsonValue& field, std::int64_t unit) {
  amount_of(field);
  return time_of(field, unit);
}

/// The format's word for each value of an enum, in the enum's order.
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
Enum word_of(const JsonValue& field) {
  const auto& words = words_for<Enum>;
  const auto* const found = std::ranges::find(words, field.text);
  if (found == words.end()) throw BadField(field, list_in_words({words.begin(), words.end()}, "or"));
  return static_cast<Enum>(found - words.begin());
}

}  // namespace stackpipe::samples
