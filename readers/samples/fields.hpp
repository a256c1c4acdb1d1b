#pragma once

#include <stdexcept>
#include <string>

#include "core/text/escape.hpp"
#include "core/text/units.hpp"
#include "readers/json/parser.hpp"
#include "readers/samples/vocabulary.hpp"

namespace stackpipe::samples {

/// A record is valid JSON, but not what the format asks for.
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

/// Numbers in quotes are taken too: JSON writers do that to keep 64 bits whole.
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

template <typename Enum>
Enum word_of(const JsonValue& field) {
  const auto value = from_word<Enum>(field.text);
  const auto& words = words_for<Enum>;
  if (!value)
    throw BadField(field,
                   std::string(words[0]) + ", " + std::string(words[1]) + " or " + std::string(words[2]));
  return *value;
}

}  // namespace stackpipe::samples
