#pragma once

#include <deque>
#include <string>

#include "readers/fields/mapping.hpp"

namespace stackpipe::fields {

/// Splits one row of CSV after another. A field in double quotes may hold delimiters, line breaks and doubled
/// quotes; any other quote is text.
class RowScanner {
 public:
  enum class Status {
    whole,
    open,    ///< The text ends inside quotes.
    broken,  ///< Quotes run past their line and do not close a field.
  };

  struct Result {
    Status status;
    std::size_t size;  ///< With the line end. Unless the row is whole, that of its first line.
  };

  /// A line feed as the delimiter makes each row one field.
  explicit RowScanner(char delimiter) : delimiter_(delimiter) {}

  /// Reads the row that `text` starts with.
  Result scan(std::string_view text);

  /// Trimmed. They last as long as the text, but those with doubled quotes only until `forget`.
  [[nodiscard]] const Row& fields() const { return fields_; }
  void forget() { unquoted_.clear(); }

  /// Says whether the row has `width` fields, once empty ones at its end are added or taken away.
  bool fit(std::size_t width);

 private:
  [[nodiscard]] std::size_t skip_blanks(std::string_view text, std::size_t at) const;
  void add_quoted(std::string_view inside);

  char delimiter_;
  Row fields_;
  std::deque<std::string> unquoted_;
};

}  // namespace stackpipe::fields
