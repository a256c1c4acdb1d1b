#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "readers/jfr/cursor.hpp"

namespace stackpipe::jfr {

struct Type;

struct Field {
  std::string name;
  std::uint64_t type_id = 0;
  bool is_constant = false;  ///< The value is a key into the chunk's constant pool for the type.
  bool is_array = false;
  const Type* type = nullptr;
};

struct Type {
  enum class Form { fields, number, byte, four_bytes, eight_bytes, text };

  std::uint64_t id = 0;
  std::string name;
  Form form = Form::fields;
  std::vector<Field> fields{};

  /// Returns null if the type has no field of that name.
  [[nodiscard]] const Field* field(std::string_view wanted) const;
};

/// The types of a chunk's events and constants. Their layouts differ between versions of the JDK, so every
/// value is found by its field's name.
class Metadata {
 public:
  /// `in` must be positioned just after the type id of a metadata event.
  explicit Metadata(Cursor in);
  Metadata(const Metadata&) = delete;
  Metadata& operator=(const Metadata&) = delete;

  [[nodiscard]] const Type* find(std::uint64_t id) const;
  [[nodiscard]] const Type* find(std::string_view name) const;

 private:
  std::unordered_map<std::uint64_t, Type> types_;
};

// `depth` is the number of values that enclose the one being skipped.
void skip_value(Cursor& in, const Type& type, unsigned depth = 0);
void skip_field(Cursor& in, const Field& field, unsigned depth = 1);

/// Reads a number or a constant's key. Any other value is skipped, and the result is 0.
std::uint64_t read_number(Cursor& in, const Field& field);

}  // namespace stackpipe::jfr
