#pragma once

#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {

/// Whether a spreadsheet would evaluate the text as a formula.
inline bool looks_like_formula(std::string_view text) {
  return !trim(text).empty() && contains("=+-@", trim(text).substr(0, 1));
}

inline std::string in_csv_quotes(std::string_view text) { return '"' + replaced(text, "\"", "\"\"") + '"'; }

/// Returns a quoted, printable field. An apostrophe keeps a spreadsheet from evaluating it.
inline std::string csv_text(std::string_view text) {
  return in_csv_quotes((looks_like_formula(text) ? "'" : "") + printable(text));
}

}  // namespace stackpipe
