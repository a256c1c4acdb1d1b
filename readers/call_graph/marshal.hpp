#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "readers/call_graph/graph.hpp"

namespace stackpipe::call_graph {

/// Decodes the subset of Python's `marshal` format that profiles use, in any version. Throws CorruptInput.
class Marshal {
 public:
  struct Object {
    enum class Kind { unfinished, integer, real, text, tuple, dictionary, other };

    Kind kind = Kind::unfinished;
    std::uint64_t offset = 0;
    std::int64_t integer = 0;
    double real = 0;  ///< Also set for an integer.
    std::string_view text{};
    std::vector<const Object*> items{};  ///< A dictionary's keys and values alternate.
  };

  /// `bytes` must hold exactly one value, and must outlive the objects.
  Marshal(std::string_view bytes, Allowance& allowance);

  [[nodiscard]] const Object& root() const { return objects_.front(); }

 private:
  const Object& read_object(int depth);
  const Object& read_reference(const std::vector<const Object*>& table, std::uint64_t offset);
  Object::Kind read_contents(char type, Object& object, int depth);
  void read_code(Object& object, int depth);
  std::size_t code_numbers();
  Object::Kind read_long(Object& object);
  std::string_view take(std::uint64_t size);
  std::uint64_t take_number(std::size_t size);

  std::string_view bytes_;
  std::size_t at_ = 0;
  std::size_t code_numbers_ = 0;
  Allowance& allowance_;
  std::deque<Object> objects_;
  std::vector<const Object*> references_;
  std::vector<const Object*> interned_;  ///< Python 2 refers to strings by their index here.
};

}  // namespace stackpipe::call_graph
