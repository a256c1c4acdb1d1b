#pragma once

#include "readers/jfr/chunk.hpp"

namespace stackpipe::jfr {

/// An event or a constant, whose fields are found by name. A field that is missing reads as 0, empty or
/// nothing.
class Object {
 public:
  /// A constant that `chunk` lacks is looked for in `previous`, as the JDK does.
  Object(const Chunk& chunk, const Chunk* previous, const Type& type, Cursor fields)
      : chunk_(&chunk), previous_(previous), type_(&type), fields_(fields) {}

  static std::optional<Object> constant(const Chunk& chunk, const Chunk* previous, const Type& type,
                                        std::uint64_t key);

  [[nodiscard]] std::uint64_t number(std::string_view field) const;

  /// Reads a string, or a constant that only wraps a string, such as a symbol or a thread state.
  [[nodiscard]] std::string text(std::string_view field) const;
  [[nodiscard]] std::string text() const;

  /// The constant that a field refers to.
  [[nodiscard]] std::optional<Object> object(std::string_view field) const;

  /// Advances `in` from `start()` to a field's value. Returns null if there is no such field.
  const Field* seek(std::string_view field, Cursor& in) const;
  [[nodiscard]] const Cursor& start() const { return fields_; }

 private:
  [[nodiscard]] std::string text_at(Cursor in, const Type& type, bool is_constant) const;

  const Chunk* chunk_;
  const Chunk* previous_;
  const Type* type_;
  Cursor fields_;
};

}  // namespace stackpipe::jfr
