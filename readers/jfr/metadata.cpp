#include "readers/jfr/metadata.hpp"

#include <algorithm>
#include <map>

#include "core/text/numbers.hpp"

namespace stackpipe::jfr {
namespace {

/// A node of the tree in a metadata event, whose texts are indexes into a table.
struct Element {
  std::string_view name;
  std::map<std::string_view, std::string_view> attributes{};
  std::uint64_t children = 0;

  Element(Cursor& in, const std::vector<std::string>& texts) {
    const auto text = [&]() -> std::string_view {
      const std::uint64_t index = in.number();
      if (index >= texts.size()) in.fail("refers to a text that it does not have");
      return texts[index];
    };
    name = text();
    for (std::uint64_t left = in.count(); left > 0; --left) {
      const std::string_view key = text();
      attributes[key] = text();
    }
    children = in.count();
  }

  std::uint64_t id(std::string_view key) { return parse_integer<std::uint64_t>(attributes[key]).value_or(0); }
};

Type::Form form_of(std::string_view name) {
  if (name == "long" || name == "int" || name == "short" || name == "char") return Type::Form::number;
  if (name == "boolean" || name == "byte") return Type::Form::byte;
  if (name == "float") return Type::Form::four_bytes;
  if (name == "double") return Type::Form::eight_bytes;
  return name == "java.lang.String" ? Type::Form::text : Type::Form::fields;
}

}  // namespace

void skip_value(Cursor& in, const Type& type, unsigned depth) {
  switch (type.form) {
    case Type::Form::number:
      in.number();
      return;
    case Type::Form::text:
      return in.skip_text();
    case Type::Form::fields:
      // A value of no bytes could be repeated without end.
      if (depth > 16 || (depth > 0 && type.fields.empty())) in.fail("has a value of an impossible type");
      for (const Field& field : type.fields) skip_field(in, field, depth + 1);
      return;
    default:
      in.take(type.form == Type::Form::byte ? 1 : type.form == Type::Form::four_bytes ? 4 : 8);
  }
}

void skip_field(Cursor& in, const Field& field, unsigned depth) {
  for (std::uint64_t left = field.is_array ? in.count() : 1; left > 0; --left)
    field.is_constant ? static_cast<void>(in.number()) : skip_value(in, *field.type, depth);
}

const Field* Type::field(std::string_view wanted) const {
  const auto found = std::ranges::find(fields, wanted, &Field::name);
  return found != fields.end() ? &*found : nullptr;
}

Metadata::Metadata(Cursor in) {
  // Skip the event's start time, duration and id.
  for (int i = 0; i < 3; ++i) in.number();
  std::vector<std::string> texts;
  for (std::uint64_t left = in.count(); left > 0; --left) {
    auto text = in.text();
    if (text.index() != 0) in.fail("refers to a constant");
    texts.push_back(std::get<0>(std::move(text)));
  }
  // The elements come in preorder, so a field belongs to the last class.
  Type* type = nullptr;
  for (std::uint64_t left = 1; left > 0; --left) {
    Element element(in, texts);
    left += element.children;
    const std::string name(element.attributes["name"]);
    if (element.name == "class") {
      type = &(types_[element.id("id")] = {element.id("id"), name, form_of(name)});
    } else if (element.name == "field" && type != nullptr) {
      type->fields.push_back({name, element.id("class"), element.attributes["constantPool"] == "true",
                              element.id("dimension") > 0});
    }
  }
  for (auto& [id, described] : types_) {
    for (Field& field : described.fields) {
      field.type = find(field.type_id);
      if (field.type == nullptr) in.fail("has a field of a type that it does not describe");
    }
  }
}

const Type* Metadata::find(std::uint64_t id) const {
  const auto found = types_.find(id);
  return found != types_.end() ? &found->second : nullptr;
}

const Type* Metadata::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(types_, [&](const auto& entry) { return entry.second.name == name; });
  return found != types_.end() ? &found->second : nullptr;
}

std::uint64_t read_number(Cursor& in, const Field& field) {
  if (!field.is_array && (field.is_constant || field.type->form == Type::Form::number)) return in.number();
  if (!field.is_array && field.type->form == Type::Form::byte) return in.read<std::uint8_t>();
  skip_field(in, field);
  return 0;
}

}  // namespace stackpipe::jfr
