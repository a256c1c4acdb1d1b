#include "core/text/escape.hpp"
#include "core/text/strings.hpp"

namespace stackpipe {
namespace {

/// Returns the offset of the query or fragment, or npos if there is none or `url` is not a URL.
std::size_t query_start(std::string_view url) {
  const std::size_t scheme_end = url.find("://");
  if (scheme_end != npos && scheme_end < url.find('?')) return url.find_first_of("?#", scheme_end);
  // In Ruby and in MSVC's mangling a name has a question mark too, but no path before it.
  const std::size_t mark = url.find('?');
  const std::size_t equals = url.find('=', mark);
  if (equals == npos || url.find_first_of("/.") > mark) return npos;
  return is_identifier(url.substr(mark + 1, equals - mark - 1)) ? mark : npos;
}

std::string without_credentials(std::string_view url) {
  const std::size_t scheme_end = url.find("://");
  if (scheme_end == npos) return std::string(url);
  const std::size_t host = scheme_end + 3;
  const std::size_t at = url.substr(0, url.find('/', host)).rfind('@');
  // In webpack://@scope/package, no credentials precede the @.
  if (at == npos || at <= host) return std::string(url);
  return std::string(url.substr(0, host)).append(url.substr(at + 1));
}

/// Returns the line, column and closing brackets at the end of a query, such as `:12:5)`.
std::string_view position_and_brackets_after(std::string_view query) {
  std::size_t start = query.find_last_not_of(")]>'\",") + 1;
  for (int numbers = 0; numbers < 2; ++numbers) {
    const std::size_t colon = query.substr(0, start).rfind(':');
    if (colon != npos && is_digits(query.substr(colon + 1, start - colon - 1))) start = colon;
  }
  return query.substr(start);
}

}  // namespace

std::string file_without_url_secrets(std::string_view file) {
  return without_credentials(file.substr(0, query_start(file)));
}

std::string without_url_secrets(std::string_view text) {
  std::string kept;
  for (bool has_more = true; has_more;) {
    has_more = contains(text, " ");
    const std::string_view word = take_until(text, ' ');
    kept += file_without_url_secrets(word);
    if (const std::size_t query = query_start(word); query != npos)
      kept += position_and_brackets_after(word.substr(query));
    if (has_more) kept += ' ';
  }
  return kept;
}

}  // namespace stackpipe
