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
    std::size_t size;  ///< Includes the line end. Covers only the first line unless the row is whole.
  };

  /// A line feed as the delimiter makes each row one field.
  explicit RowScanner(char delimiter) : delimiter_(delimiter) {}

  /// Reads the row that `text` starts with.
  Result scan(std::string_view text);

  /// Returns the trimmed fields. They point into the text, except that fields with doubled quotes are copies,
  /// valid until `forget`.
  [[nodiscard]] const Row& fields() const { return fields_; }
  void forget() { unquoted_.clear(); }

  /// Drops extra empty fields at the end, pads a TSV row, and returns whether the row has `width` fields.
  bool fit(std::size_t width);

 private:
  [[nodiscard]] std::size_t skip_blanks(std::string_view text, std::size_t at) const;
  void add_quoted(std::string_view inside);

  char delimiter_;
  Row fields_;
  std::deque<std::string> unquoted_;
};

}  // namespace stackpipe::fields
