#include "readers/call_graph/marshal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdlib>

#include "core/component/reader.hpp"

namespace stackpipe::call_graph {

Marshal::Marshal(std::string_view bytes, Allowance& allowance) : bytes_(bytes), allowance_(allowance) {
  read_object(0);
  if (at_ < bytes_.size())
    throw CorruptInput(at_, "more data follows the profile; give each file as an input of its own");
}

std::string_view Marshal::take(std::uint64_t size) {
  if (size > bytes_.size() - at_)
    throw CorruptInput(at_, "the file is cut off or damaged, as it ends inside a value");
  at_ += size;
  return bytes_.substr(at_ - size, size);
}

std::uint64_t Marshal::take_number(std::size_t size) {
  const std::string_view bytes = take(size);
  std::uint64_t number = 0;
  for (std::size_t i = size; i-- > 0;) number = number << 8 | static_cast<unsigned char>(bytes[i]);
  return number;
}

const Marshal::Object& Marshal::read_object(int depth) {
  // A profile has five levels, and more only within a code object.
  constexpr int deepest = 100;
  constexpr std::uint64_t is_referred_to = 0x80;
  const std::uint64_t offset = at_;
  if (depth > deepest) throw CorruptInput(offset, "values are nested deeper than in a profile");
  const std::uint64_t code = take_number(1);
  const auto type = static_cast<char>(code & ~is_referred_to);
  if (type == 'r' || type == 'R') return read_reference(type == 'r' ? references_ : interned_, offset);
  allowance_.hold(sizeof(Object) + 2 * sizeof(void*));
  Object& object = objects_.emplace_back(Object{.offset = offset});
  if ((code & is_referred_to) != 0) references_.push_back(&object);
  if (type == 't') interned_.push_back(&object);
  object.kind = read_contents(type, object, depth);
  if (object.kind == Object::Kind::integer) object.real = static_cast<double>(object.integer);
  return object;
}

const Marshal::Object& Marshal::read_reference(const std::vector<const Object*>& table,
                                               std::uint64_t offset) {
  const std::uint64_t index = take_number(4);
  if (index >= table.size() || table[index]->kind == Object::Kind::unfinished)
    throw CorruptInput(offset, "a reference points to no earlier value");
  return *table[index];
}

Marshal::Object::Kind Marshal::read_contents(char type, Object& object, int depth) {
  switch (type) {
    case 'i':
      object.integer = static_cast<std::int32_t>(take_number(4));
      return Object::Kind::integer;
    case 'I':
      object.integer = static_cast<std::int64_t>(take_number(8));
      return Object::Kind::integer;
    case 'l':
      return read_long(object);
    case 'g':
      object.real = std::bit_cast<double>(take_number(8));
      return Object::Kind::real;
    case 'f': {
      const std::string_view text = take(take_number(1));
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), object.real);
      if (error != std::errc{} || end != text.data() + text.size())
        throw CorruptInput(object.offset, "a number is damaged");
      return Object::Kind::real;
    }
    case 's':
    case 't':
    case 'u':
    case 'a':
    case 'A':
    case 'z':
    case 'Z':
      object.text = take(take_number(type == 'z' || type == 'Z' ? 1 : 4));
      return Object::Kind::text;
    case '>':  // A frozen set.
    case '(':
    case ')':
      for (std::uint64_t count = take_number(type == ')' ? 1 : 4); count > 0; --count)
        object.items.push_back(&read_object(depth + 1));
      return type == '>' ? Object::Kind::other : Object::Kind::tuple;
    case '{':
      while (!bytes_.substr(at_).starts_with('0')) {
        object.items.push_back(&read_object(depth + 1));
        object.items.push_back(&read_object(depth + 1));
      }
      ++at_;
      return Object::Kind::dictionary;
    case 'c':
      read_code(object, depth);
      return Object::Kind::text;
    case 'y':  // A complex number.
      take(16);
      return Object::Kind::other;
    case ':':  // A slice.
      for (int bound = 0; bound < 3; ++bound) read_object(depth + 1);
      return Object::Kind::other;
    case 'N':
    case 'T':
    case 'F':
    case '.':
      return Object::Kind::other;
    default:
      throw CorruptInput(object.offset, fmt::format("a value has the type {:#04x}, which no profile holds",
                                                    static_cast<int>(type)));
  }
}

/// Returns how many 32-bit numbers start a code object: four to six, by a Python version that the file does
/// not state. The bytecode follows them, and in the first code object it is never a reference. A number whose
/// first byte looks like the bytecode's type has only zeros after that byte.
std::size_t Marshal::code_numbers() {
  for (std::size_t count = 4; code_numbers_ == 0 && count <= 6; ++count) {
    const std::string_view next = bytes_.substr(std::min(bytes_.size(), at_ + 4 * count), 4);
    if (next.size() == 4 && (next[0] & 0x7F) == 's' &&
        next.find_first_not_of('\0', 1) != std::string_view::npos)
      code_numbers_ = count;
  }
  if (code_numbers_ == 0) throw CorruptInput(at_, "a code object is cut off or damaged");
  return code_numbers_;
}

/// The module `profile` writes a script's code object in place of a function name, so a code object is read
/// as the text of its name.
void Marshal::read_code(Object& object, int depth) {
  take(4 * code_numbers());
  std::array<const Object*, 8> fields{};
  for (const Object*& field : fields) field = &read_object(depth + 1);
  // The last field is the name or, from Python 3.11 on, the qualified name.
  if (fields[7]->kind != Object::Kind::text)
    throw CorruptInput(fields[7]->offset, "expected the name of a code object");
  object.text = fields[7]->text;
  take(4);
  read_object(depth + 1);
  // Python 3.11 has bytes where the free variables were, and ends with a table of exceptions.
  if (fields[4]->kind == Object::Kind::text) read_object(depth + 1);
}

/// A long has 15-bit digits, and takes its sign from the digit count. Only constants in code need more than
/// four digits, so longer values are skipped.
Marshal::Object::Kind Marshal::read_long(Object& object) {
  const std::int64_t count = static_cast<std::int32_t>(take_number(4));
  if (std::abs(count) > 4) {
    take(2 * std::abs(count));
    return Object::Kind::other;
  }
  for (std::int64_t digit = 0; digit < std::abs(count); ++digit)
    object.integer += static_cast<std::int64_t>(take_number(2) << (15 * digit));
  if (count < 0) object.integer = -object.integer;
  return Object::Kind::integer;
}

}  // namespace stackpipe::call_graph
