#include "readers/jfr/object.hpp"

#include <utility>

namespace stackpipe::jfr {

std::optional<Object> Object::constant(const Chunk& chunk, const Chunk* previous, const Type& type,
                                       std::uint64_t key) {
  if (const std::optional<Cursor> fields = chunk.constant(type.id, key))
    return Object(chunk, previous, type, *fields);
  const bool has_previous = key != 0 && previous != nullptr && previous->metadata() != nullptr;
  const Type* const same = has_previous ? previous->metadata()->find(type.id) : nullptr;
  // Files that were joined may come from different runs, whose keys have nothing in common.
  if (same == nullptr || !chunk.continues(*previous)) return std::nullopt;
  return constant(*previous, nullptr, *same, key);
}

const Field* Object::seek(std::string_view field, Cursor& in) const {
  for (const Field& each : type_->fields) {
    if (each.name == field) return &each;
    skip_field(in, each);
  }
  return nullptr;
}

std::uint64_t Object::number(std::string_view field) const {
  Cursor in = fields_;
  const Field* const found = seek(field, in);
  return found != nullptr ? read_number(in, *found) : 0;
}

std::optional<Object> Object::object(std::string_view field) const {
  Cursor in = fields_;
  const Field* const found = seek(field, in);
  if (found == nullptr || !found->is_constant || found->is_array) return std::nullopt;
  return constant(*chunk_, previous_, *found->type, in.number());
}

std::string Object::text(std::string_view field) const {
  Cursor in = fields_;
  const Field* const found = seek(field, in);
  return found != nullptr && !found->is_array ? text_at(in, *found->type, found->is_constant) : "";
}

std::string Object::text() const { return text_at(fields_, *type_, false); }

std::string Object::text_at(Cursor in, const Type& first_type, bool is_constant) const {
  const Type* type = &first_type;
  std::optional<std::uint64_t> key = is_constant ? std::optional(in.number()) : std::nullopt;
  // A damaged file may have constants that refer to each other.
  for (int steps = 0; steps < 8; ++steps) {
    if (key) {
      const std::optional<Object> target =
          constant(*chunk_, previous_, *type, *std::exchange(key, std::nullopt));
      if (!target) break;
      in = target->fields_;
    } else if (type->form == Type::Form::text) {
      auto text = in.text();
      if (text.index() == 0) return std::get<0>(std::move(text));
      key = std::get<1>(text);
    } else if (type->fields.size() == 1) {
      if (type->fields[0].is_constant) key = in.number();
      type = type->fields[0].type;
    }
  }
  return {};
}

}  // namespace stackpipe::jfr
